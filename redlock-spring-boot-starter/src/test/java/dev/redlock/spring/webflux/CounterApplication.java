package dev.redlock.spring.webflux;

import dev.redlock.spring.WithLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.stream.IntStream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.core.env.Environment;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A WebFlux application on Netty whose counters lose updates without a lock. */
@EnableAutoConfiguration
@RestController
public class CounterApplication {
  private static final Set<String> BLOCKED = ConcurrentHashMap.newKeySet();

  private final AtomicIntegerArray counters = new AtomicIntegerArray(16);

  /** Writes its port to the file that the property {@code port-file} names. */
  public static void main(String[] arguments) throws Exception {
    BlockHound.install(builder -> builder.blockingMethodCallback(_ -> noteBlockingCall()));
    Environment settings =
        SpringApplication.run(CounterApplication.class, arguments).getEnvironment();
    Files.writeString(
        Path.of(settings.getProperty("port-file")), settings.getProperty("local.server.port"));
  }

  private static void noteBlockingCall() {
    // The first frames are this method, its lambda and BlockHound.
    String stack =
        Arrays.stream(new Throwable().getStackTrace()).skip(2).limit(40).toList().toString();
    if (stack.contains("dev.redlock")) {
      BLOCKED.add(stack);
    }
  }

  @GetMapping("/mono")
  @WithLock(name = "counter", key = "#key")
  public Mono<String> mono(int key) {
    return increment(key);
  }

  @GetMapping("/flux")
  @WithLock(name = "counter", key = "#key")
  public Flux<String> flux(int key) {
    return Flux.concat(Mono.just("almost "), increment(key));
  }

  @GetMapping("/future")
  @WithLock(name = "counter", key = "#key")
  public CompletableFuture<String> future(int key) {
    return increment(key).toFuture();
  }

  /** The mistake that the check must find. */
  @GetMapping("/plain")
  @WithLock(name = "counter", key = "#key")
  public String plain(int key) {
    return "done";
  }

  @GetMapping("/total")
  public String total() {
    return String.valueOf(IntStream.range(0, counters.length()).map(counters::get).sum());
  }

  @GetMapping("/blocked")
  public String blocked() {
    return String.join("\n", BLOCKED);
  }

  private Mono<String> increment(int key) {
    int seen = counters.get(key);
    return Mono.delay(Duration.ofMillis(1))
        .doOnNext(_ -> counters.set(key, seen + 1))
        .thenReturn("done");
  }
}
