package dev.redlock.overload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.Redlock;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.actuate.endpoint.IndicatedHealthDescriptor;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;

/** A web application on the defaults of Boot and of the starter, and a probe of its health. */
final class BootApplication implements AutoCloseable {
  /** Far shorter than a lease, or than the wait of any call in these tests. */
  private static final Duration PROMPTLY = Duration.ofSeconds(2);

  @EnableAutoConfiguration
  static class Defaults {}

  final Redlock client;
  private final ConfigurableApplicationContext context;
  private final URI health;
  private final AtomicLong slowestNanos = new AtomicLong();

  BootApplication(String nodes, String... settings) {
    Stream<String> common =
        Stream.of(
            "--redlock.nodes=" + nodes,
            "--server.address=127.0.0.1",
            "--server.port=0",
            "--spring.main.banner-mode=off",
            "--logging.level.root=warn");
    context =
        SpringApplication.run(
            Defaults.class, Stream.concat(common, Stream.of(settings)).toArray(String[]::new));
    client = context.getBean(Redlock.class);
    String port = context.getEnvironment().getProperty("local.server.port");
    health = URI.create("http://127.0.0.1:" + port + "/actuator/health");
    Deployment.awaitAllVoting(client);
    // The first request also starts the servlet.
    assertThat(isUpWithin(Deployment.PATIENCE)).isTrue();
  }

  public static void main(String[] args) throws Exception {
    try (BootApplication boot = new BootApplication(args[0])) {
      Overload overload = Overload.of(args);
      boot.run(
          overload instanceof TooManyCalls
              ? new TooManyCalls(boot::assertDownAtTheLimit)
              : overload);
    }
  }

  void run(Overload overload) throws Exception {
    // A full heap can kill the thread that reads Tomcat's sockets, and then no request is answered.
    BooleanSupplier check = overload instanceof FullHeap ? this::endpointIsUp : this::isUp;
    try (Application application = new Application(client, check)) {
      overload.run(application);
    }
  }

  /** Checks that the application is up, until the result is closed. */
  Watch staysUp() {
    return new Watch(() -> assertThat(isUp()).as("up, with %s", client.nodes()).isTrue());
  }

  private void assertDownAtTheLimit() {
    assertThat(isUp()).as("up, while every new call is refused").isFalse();
    var redlock =
        (IndicatedHealthDescriptor) context.getBean(HealthEndpoint.class).healthForPath("redlock");
    assertThat(redlock.getDetails()).containsEntry("voting", (long) client.nodes().size());
    assertThat(redlock.getDetails().get("reason"))
        .asString()
        .contains(client.waiterCount() + " calls", "limit");
  }

  private boolean endpointIsUp() {
    return context.getBean(HealthEndpoint.class).health().getStatus().equals(Status.UP);
  }

  /** Asks over HTTP, and throws if the answer is late. */
  boolean isUp() {
    long began = System.nanoTime();
    boolean up = isUpWithin(PROMPTLY);
    slowestNanos.accumulateAndGet(System.nanoTime() - began, Math::max);
    return up;
  }

  private boolean isUpWithin(Duration limit) {
    try {
      HttpURLConnection request = (HttpURLConnection) health.toURL().openConnection();
      request.setConnectTimeout((int) limit.toMillis());
      request.setReadTimeout((int) limit.toMillis());
      boolean up = request.getResponseCode() == HttpURLConnection.HTTP_OK;
      try (InputStream body = up ? request.getInputStream() : request.getErrorStream()) {
        assertThat(new String(body.readAllBytes(), UTF_8))
            .contains(up ? "\"status\":\"UP\"" : "\"status\":\"DOWN\"");
      }
      return up;
    } catch (IOException e) {
      throw new UncheckedIOException("The health check did not answer within " + limit, e);
    }
  }

  @Override
  public void close() {
    System.out.println("Slowest health check, in milliseconds: " + slowestNanos.get() / 1_000_000);
    context.close();
  }
}
