package dev.redlock.overload;

import dev.redlock.Jvms;
import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNodes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * Runs each {@link Overload} in a JVM of its own, and returns how many milliseconds it took. The
 * heap grows in step with the work, so a program that needs more memory than that fails.
 *
 * @param main the application
 * @param ownMegabytes how much more heap the application needs than a bare client
 */
record OverloadJvms(Class<?> main, int ownMegabytes, RedisNodes nodes, Path folder) {

  long burst(int calls) throws Exception {
    try (Links links = nodes.newLinks()) {
      links.delay(Duration.ofMillis(150));
      ProcessBuilder program = program(calls / 450, links.uris(), "burst", calls);
      if (calls > 100_000) {
        useServerSettings(program);
      }
      return run(program);
    }
  }

  long virtualThreads(int threads, Duration each, Duration inAll) throws Exception {
    ProcessBuilder program =
        program(32 + threads / 50, nodes.uris(), "virtual-threads", threads, each, inAll);
    program.command().add(1, "-Djdk.virtualThreadScheduler.parallelism=2");
    return run(program);
  }

  long fullHeap(int fills) throws Exception {
    return run(program(64, nodes.uris(), "full-heap", 16, fills));
  }

  long blockingLeaders(int count) throws Exception {
    return run(program(64, nodes.uris(), "leaders", count));
  }

  long forgetfulThreads(int count) throws Exception {
    return run(program(64, nodes.uris(), "forgetful-threads", count));
  }

  long tooManyCalls(int heapMegabytes) throws Exception {
    ProcessBuilder program = program(heapMegabytes, nodes.uris(), "too-many-calls");
    // Otherwise a full heap can leave the program running, with nothing to do.
    program.command().add(1, "-XX:+ExitOnOutOfMemoryError");
    if (heapMegabytes > 64) {
      useServerSettings(program);
    }
    return run(program);
  }

  /** The serial collector stops a large heap for longer than a lease. */
  private static void useServerSettings(ProcessBuilder program) {
    program.command().removeAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    program.command().add(1, "-XX:+UseG1GC");
  }

  private ProcessBuilder program(int heapMegabytes, List<String> uris, Object... arguments) {
    ProcessBuilder program = ChildProcess.java(main, String.join(",", uris));
    program.command().add(1, "-Xmx" + (heapMegabytes + ownMegabytes) + "m");
    for (Object argument : arguments) {
      program.command().add(argument.toString());
    }
    return program;
  }

  private long run(ProcessBuilder program) throws Exception {
    return Jvms.run(program, folder)
        .lines()
        .filter(line -> line.startsWith(Application.TOOK))
        .mapToLong(line -> Long.parseLong(line.substring(Application.TOOK.length())))
        .findAny()
        .orElseThrow();
  }
}
