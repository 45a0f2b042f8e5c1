package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.Deployment;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.Programs;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Clients in another JVM, which can be killed, frozen or given another clock. */
final class Worker implements AutoCloseable {

  private final ChildProcess child;
  private final PrintStream orders;
  private final Map<String, CompletableFuture<Long>> answers = new ConcurrentHashMap<>();
  private final AtomicInteger serial = new AtomicInteger();

  private Worker(ProcessBuilder builder) {
    child = ChildProcess.start(builder.redirectError(Redirect.DISCARD));
    orders = new PrintStream(child.process().getOutputStream(), true, UTF_8);
    Task.start(this::readAnswers);
  }

  static Worker start() {
    return new Worker(ChildProcess.java(Worker.class));
  }

  static Worker withClockShiftedBy(Duration offset) {
    ProcessBuilder builder = ChildProcess.java(Worker.class);
    Map<String, String> environment = builder.environment();
    environment.put("LD_PRELOAD", Programs.libfaketime().toString());
    environment.put("FAKETIME", String.format(Locale.ROOT, "%+d", offset.toSeconds()));
    environment.put("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    // This workaround is for a faked monotonic clock, and upsets the JVM's timed waits.
    environment.put("FAKETIME_FORCE_MONOTONIC_FIX", "0");
    return new Worker(builder);
  }

  ChildProcess process() {
    return child;
  }

  /** Its wall clock, in milliseconds. */
  long clock() throws Exception {
    return Task.result(order("clock"));
  }

  CompletableFuture<Long> connect(String client, List<String> uris) {
    return order("connect", client, String.join(",", uris));
  }

  /** Acquires and keeps. The result is the token. */
  CompletableFuture<Long> hold(String client, Kind kind, Style style, String name) {
    return order("hold", client, kind.name(), style.name(), name);
  }

  /** Acquires and releases. The result is the token. */
  CompletableFuture<Long> pass(String client, Kind kind, Style style, String name) {
    return order("pass", client, kind.name(), style.name(), name);
  }

  /** An orderly exit lets libfaketime remove its shared memory. */
  @Override
  public void close() {
    orders.close();
    try (child) {
      child.process().waitFor(PATIENCE);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private CompletableFuture<Long> order(String... words) {
    String id = Integer.toString(serial.incrementAndGet());
    CompletableFuture<Long> answer = new CompletableFuture<>();
    answers.put(id, answer);
    orders.println(id + '\t' + String.join("\t", words));
    return answer;
  }

  private Void readAnswers() throws IOException {
    BufferedReader lines = child.process().inputReader(UTF_8);
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      String[] words = line.split("\t", 2);
      CompletableFuture<Long> answer = answers.get(words[0]);
      if (answer != null && words[1].matches("\\d+")) {
        answer.complete(Long.parseLong(words[1]));
      } else if (answer != null) {
        answer.completeExceptionally(new AssertionError("The worker failed: " + words[1]));
      }
    }
    answers.values().forEach(a -> a.completeExceptionally(new AssertionError("The worker ended")));
    return null;
  }

  public static void main(String[] arguments) throws IOException {
    Map<String, Redlock> clients = new ConcurrentHashMap<>();
    BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      String[] words = line.split("\t", -1);
      var _ =
          Task.start(() -> obey(words, clients))
              .future()
              .whenComplete((value, failure) ->
                  System.out.println(words[0] + '\t' + (failure == null ? value : failure)));
    }
    clients.values().forEach(Redlock::close);
  }

  private static long obey(String[] words, Map<String, Redlock> clients) throws Exception {
    if (words[1].equals("clock")) {
      return System.currentTimeMillis();
    }
    if (words[1].equals("connect")) {
      clients.put(words[2], Deployment.builder(List.of(words[3])).build());
      return 0;
    }
    Style style = Style.valueOf(words[4]);
    Lease lease =
        style.acquire(
            Kind.valueOf(words[3]).of(clients.get(words[2]), words[5]), PATIENCE.multipliedBy(4));
    if (words[1].equals("pass")) {
      lease.close();
    }
    return lease.token();
  }
}
