package dev.redlock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A process that can be frozen and killed, and that never outlives this JVM, even if the JVM gets
 * {@code kill -9} while the process is frozen. Thread-safe.
 */
public final class ChildProcess implements AutoCloseable {
  /** Holds the program back until the watchdog knows its id, which {@code exec} keeps. */
  private static final List<String> GATE =
      List.of("/bin/sh", "-c", "read -r go && exec \"$@\"", "sh");

  private final Process process;
  private List<ProcessHandle> frozenDescendants = List.of();

  private ChildProcess(Process process) {
    this.process = process;
  }

  /**
   * Starts the builder's command, with its environment, folder and output redirects. A program that
   * does not exist shows as exit code 127.
   *
   * @throws IllegalArgumentException if the builder redirects the input, which must be a pipe
   */
  public static ChildProcess start(ProcessBuilder builder) {
    if (!builder.redirectInput().equals(Redirect.PIPE)) {
      throw new IllegalArgumentException(
          "A child's input must stay a pipe: redirect only its output and error");
    }
    List<String> command = builder.command();
    builder.command(Watchdog.inOwnSession(Stream.concat(GATE.stream(), command.stream()).toList()));
    Process process;
    try {
      process = Io.get(builder::start);
    } finally {
      builder.command(command);
    }
    Watchdog.watch(process.pid());
    var _ = process.onExit().thenRun(() -> Watchdog.forget(process.pid()));
    Io.run(() -> {
      process.getOutputStream().write('\n');
      process.getOutputStream().flush();
    });
    return new ChildProcess(process);
  }

  /**
   * Returns a builder for a JVM like this one, with the same class path, set to start quickly. Pass
   * it to {@link #start}.
   */
  public static ProcessBuilder java(Class<?> mainClass, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
    String root = System.getProperty(Programs.ROOT_PROPERTY);
    if (root != null) {
      command.add("-D" + Programs.ROOT_PROPERTY + "=" + root);
    }
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass.getName()));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  /** Returns the process, for its streams, id and exit code. */
  public Process process() {
    return process;
  }

  /** Returns whether the process has yet to end. A frozen one is alive. */
  public boolean isAlive() {
    return process.isAlive();
  }

  /** Stops the process and its descendants with SIGSTOP, as a long pause would. */
  public synchronized void freeze() {
    signal("STOP");
    frozenDescendants = descendants();
    // Stopped, they could not notice their parent's death and leave by themselves.
    frozenDescendants.forEach(child -> Watchdog.watch(child.pid()));
    send("STOP", frozenDescendants);
  }

  /** Lets a frozen process and its descendants go on. */
  public synchronized void thaw() {
    send("CONT", frozenDescendants);
    forgetFrozenDescendants();
    signal("CONT");
  }

  /** Sends a signal, such as {@code "TERM"}, to the process alone, unless it has ended. */
  public void signal(String name) {
    send(name, List.of(process.toHandle()));
  }

  /** Kills the process and its descendants with SIGKILL, and waits until the process has ended. */
  public synchronized void kill() {
    List<ProcessHandle> descendants = descendants();
    // Through the handle, so that what the process has printed can still be read.
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    frozenDescendants.forEach(ProcessHandle::destroyForcibly);
    forgetFrozenDescendants();
    Io.await(() -> !process.isAlive(), () -> "Process " + process.pid() + " survived SIGKILL");
  }

  /** The same as {@link #kill}. */
  @Override
  public void close() {
    kill();
  }

  /** A child JVM's own watchdog is spared, since it has that JVM's folders to remove. */
  private List<ProcessHandle> descendants() {
    return process.isAlive()
        ? process.descendants().filter(child -> !Watchdog.isWatchdog(child)).toList()
        : List.of();
  }

  private void forgetFrozenDescendants() {
    frozenDescendants.forEach(child -> Watchdog.forget(child.pid()));
    frozenDescendants = List.of();
  }

  private static void send(String signal, List<ProcessHandle> targets) {
    List<String> pids =
        targets.stream().filter(ProcessHandle::isAlive).map(p -> Long.toString(p.pid())).toList();
    if (pids.isEmpty()) {
      return;
    }
    List<String> command =
        new ArrayList<>(List.of("/bin/sh", "-c", "kill -s \"$@\"", "sh", signal));
    command.addAll(pids);
    Process kill = Io.get(new ProcessBuilder(command).redirectErrorStream(true)::start);
    String complaint = new String(Io.get(kill.getInputStream()::readAllBytes), UTF_8);
    // A target that ended meanwhile is no failure.
    if (!complaint.isBlank() && !complaint.contains("No such process")) {
      throw new IllegalStateException("Cannot send " + signal + ": " + complaint.strip());
    }
  }
}
