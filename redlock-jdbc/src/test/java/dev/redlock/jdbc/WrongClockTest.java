package dev.redlock.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.Programs;
import java.lang.ProcessBuilder.Redirect;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A new client process has a wrong clock, and the fence table has just been pruned. */
class WrongClockTest {
  private static final Duration WAIT = Duration.ofSeconds(20);
  private static final FenceGuard GUARD = new FenceGuard("clock_");

  @ParameterizedTest
  @ValueSource(strings = {"+10d", "-10d"})
  void itsFreshLeaseIsAcceptedAndItsPruningTakesNoFreshRow(String offset) throws Exception {
    List<String> arguments = new ArrayList<>();
    arguments.add(String.join(",", Nodes.shared().uris()));
    arguments.add(offset);
    try (Redlock redlock = Nodes.connect(Nodes.shared().uris())) {
      // New nodes give tokens that are a little ahead of the time, and those are not pruned.
      await().atMost(WAIT).until(() -> tokenIsPast(redlock));
      for (Database database : Database.values()) {
        Schema.create(database.dataSource(), GUARD.tablePrefix());
        lockAndClaim(redlock, neighbourOf(offset), database.dataSource());
        await().until(() -> GUARD.prune(database.dataSource(), Duration.ZERO) > 0);
        arguments.add(database.url());
      }
    }

    ProcessBuilder builder =
        ChildProcess.java(WrongClockTest.class, arguments.toArray(String[]::new))
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.INHERIT);
    builder
        .environment()
        .putAll(
            Map.of(
                "LD_PRELOAD",
                Programs.libfaketime().toString(),
                "FAKETIME",
                offset,
                "FAKETIME_DONT_FAKE_MONOTONIC",
                "1",
                "FAKETIME_FORCE_MONOTONIC_FIX",
                "0"));
    try (ChildProcess client = ChildProcess.start(builder)) {
      assertThat(client.process().onExit().get(90, SECONDS).exitValue()).isZero();
    }
    for (Database database : Database.values()) {
      long token =
          database.number(
              "SELECT write_token FROM clock_fence WHERE lock_name = ?",
              (Object) offset.getBytes(UTF_8));
      assertThat(Duration.ofMillis(System.currentTimeMillis() - token / 1000).abs())
          .isLessThan(Duration.ofMinutes(2));
    }
  }

  /** The client with the wrong clock. It takes the nodes, a lock's name and the databases' URLs. */
  public static void main(String[] arguments) throws Exception {
    try (Redlock redlock = Nodes.connect(List.of(arguments[0]))) {
      for (String url : List.of(arguments).subList(2, arguments.length)) {
        try (var pool = Database.pool(url, 1)) {
          long token = lockAndClaim(redlock, arguments[1], pool);
          assertThat(Duration.ofMillis(System.currentTimeMillis() - token / 1000).abs())
              .isGreaterThan(Duration.ofDays(9));
          assertThat(GUARD.prune(pool, Duration.ofDays(7))).isZero();
        }
      }
    }
  }

  private static boolean tokenIsPast(Redlock redlock) throws InterruptedException {
    try (Lease lease = redlock.lock("probe").acquire(WAIT)) {
      return lease.token() / 1000 <= System.currentTimeMillis();
    }
  }

  private static String neighbourOf(String name) {
    return IntStream.iterate(0, i -> i + 1)
        .mapToObj(i -> "n" + i)
        .filter(other -> FenceUpsert.bucketOf(other) == FenceUpsert.bucketOf(name))
        .findFirst()
        .orElseThrow();
  }

  private static long lockAndClaim(Redlock redlock, String name, DataSource dataSource)
      throws SQLException, InterruptedException {
    Lease lease = redlock.lock(name).acquire(WAIT);
    try {
      return TransactionRunner.of(dataSource)
          .inTransaction(connection -> {
            GUARD.claim(connection, lease);
            return lease.token();
          });
    } finally {
      lease.release();
    }
  }
}
