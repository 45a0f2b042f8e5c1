package dev.redlock.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Redlock;
import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.RedisNodes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Drives the start script of the unpacked archive. Each test has a folder of its own, a bare
 * environment as under cron, and three nodes that all tests share.
 */
final class Cli implements BeforeEachCallback, AfterEachCallback {
  static final Duration LEASE = Duration.ofSeconds(2);

  private static final Path WORK = unpack();
  static final Path SCRIPT = WORK.resolve("home/bin/redlock");

  /** They end with this JVM. No test may restart them, which would start a restart wait. */
  static final RedisNodes NODES = RedisNodes.start(3);

  static final Redlock CLIENT = Redlock.builder().nodes(NODES.uris()).maxLeaseTime(LEASE).build();

  private final Map<String, String> environment = new HashMap<>();
  private final List<Run> runs = new ArrayList<>();
  private Path folder;
  private String name;

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    folder = Files.createTempDirectory(WORK, "test");
    name = folder.getFileName().toString();
    environment.put("PATH", SCRIPT.getParent() + ":" + System.getenv("PATH"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("REDLOCK_CACHE_DIR", WORK.resolve("cache").toString());
    environment.put("REDLOCK_NODES", String.join(",", NODES.uris()));
    environment.put("REDLOCK_MAX_LEASE_TIME", LEASE.toSeconds() + "s");
  }

  @Override
  public void afterEach(ExtensionContext context) {
    runs.forEach(run -> run.child.kill());
    NODES.restore();
  }

  /** A lock name that no other test uses. Scripts have it as {@code $NAME}. */
  String name() {
    return name;
  }

  /** Sets a variable, or with null removes it. */
  Cli with(String variable, Object value) {
    environment.compute(variable, (key, old) -> value == null ? null : value.toString());
    return this;
  }

  Cli withNodes(List<String> uris) {
    return with("REDLOCK_NODES", String.join(",", uris));
  }

  Run start(String... arguments) {
    List<String> command = new ArrayList<>(List.of(SCRIPT.toString()));
    command.addAll(List.of(arguments));
    return launch(command);
  }

  Run run(String... arguments) {
    return start(arguments).end();
  }

  /** Starts a shell script, which has {@code redlock} on its PATH. */
  Run shell(String script) {
    return launch(List.of("/bin/sh", write("script" + runs.size(), script).toString()));
  }

  /** Starts a shell script on a pseudo-terminal, whose keyboard is {@link Run#type}. */
  Run onTerminal(String script) {
    String file = write("script" + runs.size(), script).getFileName().toString();
    with("TERM", "xterm");
    return launch(List.of("script", "-qec", "exec /bin/sh " + file, "/dev/null"));
  }

  Path write(String file, String text) {
    try {
      return Files.writeString(file(file), text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Path file(String file) {
    return folder.resolve(file);
  }

  /** A file's text, or nothing where it does not exist. */
  String read(String file) {
    try {
      return Files.exists(file(file)) ? new String(Files.readAllBytes(file(file)), UTF_8) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The processes in the file "pids" that still run in this test's folder. */
  List<Long> running() {
    return read("pids").lines().map(Long::valueOf).filter(this::runsHere).toList();
  }

  boolean noneRunning() {
    return read("pids").lines().map(Long::valueOf).noneMatch(this::runsHere);
  }

  void killRunning() {
    running().forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
  }

  /** A zombie has no folder, and a stranger that has reused the id has another. */
  private boolean runsHere(long pid) {
    try {
      return Files.isSameFile(Path.of("/proc/" + pid + "/cwd"), folder);
    } catch (IOException gone) {
      return false;
    }
  }

  static void await(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(60))
        .until(condition);
  }

  private Run launch(List<String> command) {
    String output = "run" + runs.size();
    // A build that was started in the background ignores INT, and would pass that on.
    ProcessBuilder builder = new ProcessBuilder("env", "--default-signal");
    builder.command().addAll(command);
    builder.environment().clear();
    builder.environment().putAll(environment);
    builder.environment().put("NAME", name);
    builder.directory(folder.toFile());
    builder.redirectOutput(file(output + ".out").toFile());
    builder.redirectError(file(output + ".err").toFile());
    Run run = new Run(ChildProcess.start(builder), output);
    runs.add(run);
    return run;
  }

  private static Path unpack() {
    try {
      Path archive = Path.of(System.getProperty("redlock.archive"));
      Path work = Files.createTempDirectory(archive.getParent(), "cli-tests");
      Path home = Files.createDirectory(work.resolve("home"));
      Process tar =
          new ProcessBuilder("tar", "-xzf", archive.toString(), "--strip-components", "1")
              .directory(home.toFile())
              .start();
      assertThat(tar.onExit().join().exitValue()).isZero();
      return work;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One process, which leads its own process group. */
  final class Run {
    private final ChildProcess child;
    private final String output;

    private Run(ChildProcess child, String output) {
      this.child = child;
      this.output = output;
    }

    Process process() {
      return child.process();
    }

    void signal(String signal) {
      child.signal(signal);
    }

    void signalGroup(String signal) {
      shell("kill -s " + signal + " -- -" + process().pid()).exits(0);
    }

    Run type(String text) throws IOException {
      process().getOutputStream().write(text.getBytes(UTF_8));
      process().getOutputStream().flush();
      return this;
    }

    void closeInput() {
      try {
        process().getOutputStream().close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    Run awaitOutput(String text) {
      await(() -> !child.isAlive() || (out() + err()).contains(text));
      assertThat(out() + err()).contains(text);
      return this;
    }

    Run end() {
      await(() -> !child.isAlive());
      return this;
    }

    /** Waits for the end, which must come with this code and no stack trace. */
    Run exits(int code) {
      end();
      assertThat(process().exitValue()).as("exit code, after:%n%s%s", out(), err()).isEqualTo(code);
      assertThat(err()).doesNotContain("\tat ");
      return this;
    }

    String out() {
      return read(output + ".out");
    }

    String err() {
      return read(output + ".err");
    }
  }
}
