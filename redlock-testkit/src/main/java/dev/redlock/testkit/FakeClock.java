package dev.redlock.testkit;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** A server's wall clock, which libfaketime offsets by what a file says at each reading. */
final class FakeClock {
  private final Path file;
  private Duration offset = Duration.ZERO;
  private List<Path> sharedMemory = List.of();

  FakeClock(Path folder) {
    file = folder.resolve("clock");
    reset();
  }

  /** Returns what must stand before the server's command. */
  List<String> launcher() {
    return List.of(
        "env",
        // Without libc right behind it, a server that is linked with jemalloc hangs at its start.
        "LD_PRELOAD=" + Programs.libfaketime() + ":libc.so.6",
        "FAKETIME_TIMESTAMP_FILE=" + file,
        "FAKETIME_NO_CACHE=1",
        "FAKETIME_DONT_FAKE_MONOTONIC=1",
        "DONT_FAKE_MONOTONIC=1");
  }

  /** libfaketime keeps two files for each process, which it removes only on an orderly exit. */
  void started(long pid) {
    sharedMemory =
        List.of(
            Path.of("/dev/shm/faketime_shm_" + pid), Path.of("/dev/shm/sem.faketime_sem_" + pid));
    sharedMemory.forEach(Watchdog::watch);
  }

  void killed() {
    for (Path leftover : sharedMemory) {
      Io.run(() -> Files.deleteIfExists(leftover));
      Watchdog.forget(leftover);
    }
    sharedMemory = List.of();
  }

  void shift(Duration by) {
    offset = offset.plus(by);
    String seconds = String.format(Locale.ROOT, "%+.3f%n", offset.toMillis() / 1000.0);
    // The server must never read half a file.
    Io.run(() ->
        Files.move(
            Files.writeString(file.resolveSibling("clock.new"), seconds), file, ATOMIC_MOVE));
  }

  /** Whether a reply to TIME that has just come shows the offset. */
  boolean isShownBy(List<?> time) {
    Instant shown =
        Instant.ofEpochSecond(
            Long.parseLong(time.get(0).toString()), 1000 * Long.parseLong(time.get(1).toString()));
    return Duration.between(Instant.now().plus(offset), shown).abs().toMillis() < 50;
  }

  void reset() {
    shift(offset.negated());
  }
}
