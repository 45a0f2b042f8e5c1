package dev.redlock.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.testkit.ChildProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.LongConsumer;

/** Directs one {@linkplain WorkerMain worker process}, and serves its reads and writes. */
final class Worker implements AutoCloseable {
  static final String LOCKED = "locked";
  static final String UNLOCKED = "unlocked";
  static final String DONE = "done";

  private final ChildProcess child;
  private final BufferedReader requests;
  private final PrintWriter replies;

  Worker(List<String> uris) {
    child =
        ChildProcess.start(
            ChildProcess.java(WorkerMain.class, uris.toArray(String[]::new))
                .redirectError(Redirect.INHERIT));
    requests = child.process().inputReader(UTF_8);
    replies = new PrintWriter(child.process().outputWriter(UTF_8), true);
  }

  ChildProcess process() {
    return child;
  }

  /**
   * Has the worker add 1 to the balance, so many times.
   *
   * @param afterRead gets the token of each read, before the worker hears the balance
   * @return {@link #DONE}, or why the worker lost a lease
   */
  Future<String> deposit(String mode, int times, Account account, LongConsumer afterRead) {
    replies.println(mode + " " + times);
    FutureTask<String> serving = new FutureTask<>(() -> serve(account, afterRead));
    Thread.ofPlatform().daemon().start(serving);
    return serving;
  }

  private String serve(Account account, LongConsumer afterRead) throws IOException {
    for (String request = requests.readLine(); request != null; request = requests.readLine()) {
      String[] words = request.split(" ", -1);
      switch (words[0]) {
        case "read" -> {
          long token = Long.parseLong(words[1]);
          long balance = account.read(token);
          afterRead.accept(token);
          replies.println(balance);
        }
        case "write" -> {
          account.write(Long.parseLong(words[1]), Long.parseLong(words[2]));
          replies.println();
        }
        case "end" -> {
          return words[1];
        }
        default -> throw new IOException(this + " said: " + request);
      }
    }
    throw new IOException(this + " died");
  }

  @Override
  public String toString() {
    return "worker " + child.process().pid();
  }

  @Override
  public void close() {
    child.close();
  }
}
