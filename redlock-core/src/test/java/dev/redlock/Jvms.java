package dev.redlock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testkit.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;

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
}
