package dev.redlock.spring;

import static dev.redlock.spring.Fixture.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.spring.webflux.CounterApplication;
import dev.redlock.testkit.ChildProcess;
import java.io.File;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In a JVM of its own, because BlockHound cannot be taken out of one. */
class WebFluxTest {

  /** What WebFlux and our starter bring. There is no servlet, no database and no Kotlin. */
  private static final Pattern JARS =
      Pattern.compile(
          "spring-(core|jcl|beans|aop|context|expression|tx|web|webflux)-\\d"
              + "|spring-boot-(\\d|autoconfigure|webflux|reactor|netty|web-server|http-codec)"
              + "|reactor-|reactive-streams|netty-|micrometer-(observation|commons)|slf4j-api"
              + "|logback|commons-(logging|pool2)|jakarta.annotation|snakeyaml|jspecify"
              + "|redlock-|jedis|redis-authx|gson|json-\\d|blockhound");

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private String port;

  @Test
  void anApplicationUnderLoadLosesNoUpdateAndBlocksNoEventLoop(@TempDir Path folder)
      throws Exception {
    Path portFile = folder.resolve("port");
    Path log = folder.resolve("log");
    try (ChildProcess application = start(portFile, log)) {
      await()
          .atMost(Duration.ofMinutes(2))
          .until(() -> portFile.toFile().length() > 0 || !application.isAlive());
      assertThat(portFile).as(Files.readString(log)).exists();
      port = Files.readString(portFile);
      AtomicInteger sent = new AtomicInteger();
      List<String> paths = List.of("mono", "flux", "future");

      Fixture.onThreads(
          50,
          () -> {
            for (int i = 0; i < 30; i++) {
              int number = sent.incrementAndGet();
              assertThat(get(paths.get(number % 3) + "?key=" + number % 8)).endsWith("done");
            }
            return null;
          });

      assertThat(get("total")).isEqualTo("1500");
      assertThat(get("blocked")).isEmpty();
      await().until(() -> get("plain?key=0").equals("done") && !get("blocked").isEmpty());
    }
  }

  private static ChildProcess start(Path portFile, Path log) {
    ProcessBuilder builder =
        ChildProcess.java(
            CounterApplication.class,
            "--port-file=" + portFile,
            "--server.address=127.0.0.1",
            "--server.port=0",
            "--spring.main.web-application-type=reactive");
    List<String> command = builder.command();
    Stream.of(Fixture.properties(Fixture.NODES.uris())).forEach(line -> command.add("--" + line));
    int classPath = command.indexOf("-cp") + 1;
    command.set(
        classPath,
        Stream.of(command.get(classPath).split(File.pathSeparator))
            .map(File::new)
            .filter(file -> file.isDirectory() || JARS.matcher(file.getName()).lookingAt())
            .map(File::getPath)
            .collect(joining(File.pathSeparator)));
    command.add(1, "-XX:+AllowRedefinitionToAddDeleteMethods");
    return ChildProcess.start(builder.redirectErrorStream(true).redirectOutput(log.toFile()));
  }

  private String get(String path) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/" + path)).build();
    return http.send(request, HttpResponse.BodyHandlers.ofString()).body();
  }
}
