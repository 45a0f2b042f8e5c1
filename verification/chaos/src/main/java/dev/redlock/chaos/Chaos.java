package dev.redlock.chaos;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.redlock.jdbc.Schema;
import dev.redlock.testkit.SqlServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.postgresql.ds.PGSimpleDataSource;

/** Redis, five worker processes and PostgreSQL, under the faults of {@link Nemesis}. */
public final class Chaos {
  private static final int MAX_FAILURES_SHOWN = 20;

  private Chaos() {}

  /**
   * Takes the seconds, {@code fenced} or {@code unfenced}, a folder for its files, and the name of
   * the {@linkplain Servers#start servers}.
   */
  public static void main(String[] arguments) throws Exception {
    Duration length = Duration.ofSeconds(Long.parseLong(arguments[0]));
    boolean fenced = !arguments[1].equals("unfenced");
    boolean passed = run(arguments[3], length, fenced, Path.of(arguments[2]), System.out::println);
    System.exit(passed ? 0 : 1);
  }

  static boolean run(
      String serversName, Duration length, boolean fenced, Path folder, Consumer<String> out)
      throws Exception {
    out.accept("Starting Redis, five workers and PostgreSQL...");
    Path log = Files.writeString(Files.createDirectories(folder).resolve("workers.log"), "");
    History history;
    try (Servers servers = Servers.start(serversName)) {
      history = record(servers, length, fenced, log, out);
      servers.figures().forEach(out);
    }

    Files.write(
        folder.resolve("history.txt"),
        Stream.concat(history.faults().stream(), history.holds().stream())
            .map(Object::toString)
            .toList());
    Path timeline = Files.writeString(folder.resolve("timeline.svg"), new Timeline(history).svg());

    Verdict verdict = new Verdict(history);
    verdict.summary().forEach(out);
    out.accept("timeline: " + timeline);
    verdict.failures().stream().limit(MAX_FAILURES_SHOWN).map("FAILED: "::concat).forEach(out);
    out.accept(
        "acknowledged %s, lost %s".formatted(history.acknowledged().size(), history.lost().size()));
    return verdict.failures().isEmpty();
  }

  private static History record(
      Servers servers, Duration length, boolean fenced, Path log, Consumer<String> out)
      throws Exception {
    List<WorkerProcess> workers = new ArrayList<>();
    ScheduledExecutorService threads = Executors.newScheduledThreadPool(4);
    try (SqlServer postgres = SqlServer.postgres();
        Connection connection = prepare(postgres)) {
      for (int number = 0; number < Worker.COUNT; number++) {
        workers.add(new WorkerProcess(number, fenced, postgres.jdbcUrl(), servers, log));
      }
      for (WorkerProcess worker : workers) {
        worker.awaitReady();
      }

      long start = System.nanoTime();
      workers.forEach(worker -> worker.order(Worker.GO));
      Nemesis nemesis = new Nemesis(servers, workers, start + length.toNanos());
      Runnable progress =
          () ->
              out.accept(
                  "%4s s: %s leases, %s faults"
                      .formatted(
                          Duration.ofNanos(System.nanoTime() - start).toSeconds(),
                          nemesis.leases(),
                          nemesis.faults().size()));
      Future<?> reports = threads.scheduleAtFixedRate(progress, 30, 30, SECONDS);
      for (Future<Boolean> series : threads.invokeAll(nemesis.series())) {
        series.get();
      }
      reports.cancel(false);

      workers.forEach(worker -> worker.order(Worker.STOP));
      long end = System.nanoTime();
      List<Hold> holds = new ArrayList<>();
      for (WorkerProcess worker : workers) {
        holds.addAll(worker.awaitEnd());
      }
      return new History(
          servers.setup(),
          fenced,
          start,
          end,
          holds,
          nemesis.faults(),
          servers.forwardJumps(),
          SharedSet.read(connection));
    } finally {
      threads.shutdownNow();
      workers.forEach(WorkerProcess::close);
    }
  }

  private static Connection prepare(SqlServer postgres) throws Exception {
    PGSimpleDataSource database = new PGSimpleDataSource();
    database.setURL(postgres.jdbcUrl());
    Schema.create(database);
    Connection connection = database.getConnection();
    SharedSet.create(connection);
    return connection;
  }
}
