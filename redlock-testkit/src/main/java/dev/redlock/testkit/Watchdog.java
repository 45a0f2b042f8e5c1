package dev.redlock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A shell that outlives this JVM for long enough to kill its processes and remove its folders. A
 * shutdown hook cannot do that job, as it does not run on {@code kill -9}.
 */
final class Watchdog {
  private static final String NAME = "redlock-testkit-watchdog";
  private static final Set<Long> pids = new HashSet<>();
  private static final Set<Path> paths = new HashSet<>();
  private static final Process shell = Io.get(Watchdog::startShell);

  private Watchdog() {}

  private static Process startShell() throws IOException {
    try (InputStream script = requireNonNull(Watchdog.class.getResourceAsStream("watchdog.sh"))) {
      String text = new String(script.readAllBytes(), UTF_8);
      return new ProcessBuilder(inOwnSession(List.of("/bin/sh", "-c", text, NAME)))
          .redirectOutput(Redirect.DISCARD)
          .redirectError(Redirect.DISCARD)
          .start();
    }
  }

  /**
   * Puts a command beyond the reach of signals to the JVM's process group, and gives it a group
   * that can be killed whole. macOS has no setsid, and does without.
   */
  static List<String> inOwnSession(List<String> command) {
    List<String> result = new ArrayList<>(command);
    Programs.onPath("setsid").ifPresent(setsid -> result.add(0, setsid.toString()));
    return result;
  }

  static boolean isWatchdog(ProcessHandle process) {
    return process.info().commandLine().filter(line -> line.endsWith(NAME)).isPresent();
  }

  static synchronized void watch(long pid) {
    pids.add(pid);
    sendPids();
  }

  static synchronized void watch(Path path) {
    if (path.toString().contains("\n")) {
      throw new IllegalArgumentException("A temporary path cannot hold a line break: " + path);
    }
    paths.add(path);
    sendPaths();
  }

  /** The system reuses ids, so that of a process that has ended must not stay on the list. */
  static synchronized void forget(long pid) {
    if (pids.remove(pid)) {
      sendPids();
    }
  }

  static synchronized void forget(Path path) {
    if (paths.remove(path)) {
      sendPaths();
    }
  }

  private static void sendPids() {
    send("pids " + pids.stream().map(String::valueOf).collect(joining(" ")));
  }

  private static void sendPaths() {
    send("paths " + paths.stream().map(Watchdog::quoted).collect(joining(" ")));
  }

  private static String quoted(Path path) {
    return "'" + path.toString().replace("'", "'\\''") + "'";
  }

  private static void send(String line) {
    Io.run(() -> {
      shell.getOutputStream().write((line + "\n").getBytes(UTF_8));
      shell.getOutputStream().flush();
    });
  }
}
