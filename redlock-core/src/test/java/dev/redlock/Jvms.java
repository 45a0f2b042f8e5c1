package dev.redlock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.redlock.testkit.ChildProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Properties;
import java.util.stream.Stream;

/** For tests that need a JVM of their own. */
public final class Jvms {
  private Jvms() {}

  /** Runs a program that must succeed, and returns its output. */
  public static String run(ProcessBuilder builder, Path folder) throws Exception {
    Path log = folder.resolve("log");
    try (ChildProcess child =
        ChildProcess.start(builder.redirectErrorStream(true).redirectOutput(log.toFile()))) {
      int exit = child.process().waitFor();
      String output = Files.readString(log, UTF_8);
      System.out.print(output);
      assertThat(exit).as(output).isZero();
      return output;
    }
  }

  /** The bytes that this JVM's heap holds after a collection. */
  public static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  /** Aborts the test if there is none. */
  public static Path jdkWithVirtualThreads() throws IOException {
    String chosen = System.getenv("REDLOCK_JDK21");
    if (chosen != null) {
      return Path.of(chosen);
    }
    if (Runtime.version().feature() >= 21) {
      return Path.of(System.getProperty("java.home"));
    }
    Path installed = Path.of("/usr/lib/jvm");
    try (Stream<Path> homes = Files.isDirectory(installed) ? Files.list(installed) : Stream.of()) {
      return homes
          .filter(home -> featureOf(home) >= 21)
          .min(Comparator.comparingInt(Jvms::featureOf))
          .orElseGet(
              () -> abort("NOT RUN: no JDK 21 or later is in /usr/lib/jvm; set REDLOCK_JDK21"));
    }
  }

  private static int featureOf(Path home) {
    Properties release = new Properties();
    try (var text = Files.newBufferedReader(home.resolve("release"))) {
      release.load(text);
    } catch (IOException notAJdk) {
      return 0;
    }
    return Integer.parseInt(
        release.getProperty("JAVA_VERSION", "0").replaceAll("\"?(\\d+).*", "$1"));
  }
}
