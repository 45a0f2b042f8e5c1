package dev.redlock.internal.client;

import dev.redlock.Redlock;
import java.util.concurrent.CompletableFuture;

/** Faults inside a client, which no caller can cause at a chosen moment. */
public final class ClientFaults {
  private ClientFaults() {}

  /** A fault that lasts until it is closed. */
  public interface Fault extends AutoCloseable {
    @Override
    void close();
  }

  /** Makes a step throw, so that the client starts afresh. */
  public static void breakStep(Redlock client) {
    engine(client)
        .loop
        .runFirst(() -> {
          throw new OutOfMemoryError("from the test");
        });
  }

  /** Makes a step stand still, so that no other step can run. */
  public static Fault stickInStep(Redlock client) {
    CompletableFuture<Void> stuck = new CompletableFuture<>();
    CompletableFuture<Void> gate = new CompletableFuture<>();
    Runnable step =
        () -> {
          stuck.complete(null);
          gate.join();
        };
    new Thread(() -> engine(client).loop.runFirst(step)).start();
    stuck.join();
    return () -> gate.complete(null);
  }

  /** Makes a step throw, and keeps the client from starting afresh, as a lack of memory would. */
  public static Fault failAndStayDown(Redlock client) {
    CompletableFuture<Void> failed = new CompletableFuture<>();
    CompletableFuture<Void> gate = new CompletableFuture<>();
    new Thread(
            () -> {
              synchronized (engine(client).recovery) {
                breakStep(client);
                failed.complete(null);
                gate.join();
              }
            })
        .start();
    failed.join();
    return () -> gate.complete(null);
  }

  private static Engine engine(Redlock client) {
    return ((DefaultRedlock) client).engine;
  }
}
