package dev.redlock.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.Links;
import java.io.IOException;
import java.io.Writer;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

/** The run's side of one {@link Worker}: its process, its network and its reports. */
final class WorkerProcess implements AutoCloseable {
  private static final int PATIENCE_SECONDS = 60;

  final ChildProcess child;

  private final Optional<Links> links;
  private final Path log;
  private final CountDownLatch ready = new CountDownLatch(1);
  private final Semaphore waiting = new Semaphore(0);
  private final Queue<Hold> holds = new ConcurrentLinkedQueue<>();
  private final FutureTask<Boolean> reader = new FutureTask<>(this::readReports, true);
  private volatile long lastAcquired = Long.MIN_VALUE;

  WorkerProcess(int number, boolean fenced, String jdbcUrl, Servers servers, Path log) {
    this.links = servers.newLinks();
    this.log = log;
    String nodes = String.join(",", links.map(Links::uris).orElse(servers.uris()));
    this.child =
        ChildProcess.start(
            ChildProcess.java(Worker.class, "" + number, "" + fenced, jdbcUrl, nodes)
                .redirectError(Redirect.appendTo(log.toFile())));
    Thread.ofPlatform().name("worker-" + number).start(reader);
  }

  Links links() {
    return links.orElseThrow();
  }

  private void readReports() {
    try {
      child.process().inputReader(UTF_8).lines().forEach(this::onReport);
    } finally {
      ready.countDown();
    }
  }

  private void onReport(String line) {
    switch (line) {
      case Worker.READY -> ready.countDown();
      case Worker.WAITING -> waiting.release();
      case Worker.ACQUIRED -> lastAcquired = System.nanoTime();
      default -> {
        // The JVM's own warnings come this way too.
        if (line.startsWith(Worker.HOLD)) {
          holds.add(Hold.parse(line.substring(Worker.HOLD.length())));
        }
      }
    }
  }

  void awaitReady() throws InterruptedException {
    if (!ready.await(PATIENCE_SECONDS, SECONDS) || reader.isDone()) {
      throw broken("did not start");
    }
  }

  /** Whether the worker reached the point that it was ordered to wait at, by the deadline. */
  boolean awaitWaiting(long deadline) throws InterruptedException {
    return waiting.tryAcquire(deadline - System.nanoTime(), NANOSECONDS);
  }

  boolean acquiredSince(long time) {
    return lastAcquired > time;
  }

  int leases() {
    return holds.size();
  }

  void order(String line) {
    try {
      Writer input = child.process().outputWriter(UTF_8);
      input.write(line + "\n");
      input.flush();
    } catch (IOException e) {
      throw broken("has died");
    }
  }

  /**
   * Waits for the end that {@link Worker#STOP} asked for, and returns all of the worker's holds.
   */
  List<Hold> awaitEnd() throws Exception {
    if (!child.process().waitFor(PATIENCE_SECONDS, SECONDS)) {
      throw broken("hangs");
    }
    if (child.process().exitValue() != 0) {
      throw broken("has died");
    }
    reader.get();
    return List.copyOf(holds);
  }

  private IllegalStateException broken(String how) {
    return new IllegalStateException("A worker " + how + ". See " + log);
  }

  @Override
  public void close() {
    child.close();
  }
}
