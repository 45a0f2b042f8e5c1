package dev.redlock.spring;

import static dev.redlock.spring.Fixture.PATIENCE;
import static dev.redlock.spring.Fixture.RIVAL;
import static dev.redlock.spring.Fixture.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.redlock.Lease;
import dev.redlock.spring.warehouse.Counter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OpenInViewTest {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @ParameterizedTest
  @CsvSource({
    "POSTGRESQL, fenced",
    "MARIADB, fenced",
    "H2, fenced",
    "MARIADB, unfenced",
    "MARIADB, plain",
    "POSTGRESQL, plain",
    "H2, future",
    "H2, apart",
    "MARIADB, reentry"
  })
  void thirtyRequestsSellTenUnitsAndWaitWithoutConnections(Warehouse warehouse, String form)
      throws Exception {
    String id = warehouse.newProduct(10);
    String port = warehouse.context().getEnvironment().getProperty("local.server.port");
    HttpRequest buy =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:%s/%s/%s".formatted(port, form, id)))
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    AtomicInteger haveRead = warehouse.bean(Counter.class).haveRead;
    haveRead.set(0);

    List<CompletableFuture<HttpResponse<String>>> responses;
    try (Lease _ = RIVAL.lock("product:" + id).acquire(PATIENCE)) {
      responses =
          Stream.generate(() -> CLIENT.sendAsync(buy, HttpResponse.BodyHandlers.ofString()))
              .limit(30)
              .toList();
      // The pool has 10 connections.
      await().untilAsserted(() -> assertThat(haveRead).hasValue(30));
      var pool = warehouse.bean(HikariDataSource.class).getHikariPoolMXBean();
      await().untilAsserted(() -> assertThat(pool.getActiveConnections()).isZero());
    }

    List<String> bodies = responses.stream().map(response -> response.join().body()).toList();
    assertThat(bodies).containsOnly("sold [red]", "sold out [red]");
    assertThat(Collections.frequency(bodies, "sold [red]")).isEqualTo(10);
    assertThat(warehouse.units(id)).isZero();
  }
}
