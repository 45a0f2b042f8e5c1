package dev.redlock.testkit;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Keeps checked exceptions and polling loops out of the kit's methods. */
final class Io {
  static final String LOOPBACK = "127.0.0.1";

  /** Generous, since only a fault or a very busy machine ever uses it up. */
  static final Duration PATIENCE = Duration.ofSeconds(60);

  interface Call<T> {
    T call() throws IOException;
  }

  interface Action {
    void run() throws IOException;
  }

  private Io() {}

  static <T> T get(Call<T> call) {
    try {
      return call.call();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void run(Action action) {
    try {
      action.run();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(
        get(() -> InetAddress.getByAddress(new byte[] {127, 0, 0, 1})), port);
  }

  static void closeQuietly(Closeable closeable) {
    try {
      closeable.close();
    } catch (IOException e) {
      // It is being thrown away, so there is nothing left to save.
    }
  }

  static void await(BooleanSupplier condition, Supplier<String> failure) {
    awaitValue(() -> Optional.of(condition.getAsBoolean()).filter(holds -> holds), failure);
  }

  /** Goes on through an interrupt, so that a test that timed out still cleans up. */
  static <T> T awaitValue(Supplier<Optional<T>> probe, Supplier<String> failure) {
    long start = System.nanoTime();
    boolean interrupted = false;
    try {
      while (true) {
        Optional<T> value = probe.get();
        if (value.isPresent()) {
          return value.get();
        }
        long waited = System.nanoTime() - start;
        if (waited > PATIENCE.toNanos()) {
          throw new IllegalStateException(failure.get());
        }
        interrupted |= Thread.interrupted();
        // Most probes open connections, so a long wait asks less often.
        LockSupport.parkNanos(Math.min(5_000_000 + waited / 10, 50_000_000));
      }
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  static void startDaemon(String name, Runnable task) {
    Thread.ofPlatform().name("testkit-" + name).daemon().start(task);
  }
}
