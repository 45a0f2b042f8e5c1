package dev.redlock.internal.runtime;

import dev.redlock.internal.protocol.Times;
import java.util.concurrent.locks.LockSupport;

/** Makes the client's threads, none of which keeps the JVM alive, and judges the callers' ones. */
public final class Threads {

  /** The probe needs more stack than a step does. */
  private static final int PROBE_DEPTH = 128;

  private Threads() {}

  /** An unstarted daemon thread that carries none of its creator's thread-locals. */
  public static Thread daemon(String role, Runnable task) {
    return Thread.ofPlatform()
        .name("redlock-" + role)
        .daemon()
        .inheritInheritableThreadLocals(false)
        .unstarted(task);
  }

  /** The current thread's name, or its id if it has none, as is usual for a virtual thread. */
  public static String currentName() {
    Thread thread = Thread.currentThread();
    String name = thread.getName();
    return name.isEmpty() ? "#" + thread.threadId() : name;
  }

  /** Pauses before another try at something that must not be left undone. */
  public static void pauseBriefly() {
    LockSupport.parkNanos(20 * Times.MILLI);
  }

  /**
   * Whether the current thread can be trusted with a step. A virtual thread can lose its carrier
   * for seconds. A thread at the end of its stack would break the step, and so end every lease.
   */
  static boolean mayRunSteps() {
    try {
      return !Thread.currentThread().isVirtual()
          && probeStack(PROBE_DEPTH, 1, 1, 1, 1, 1, 1, 1, 1) != 0;
    } catch (StackOverflowError e) {
      return false;
    }
  }

  /** Each argument is used after the call, which makes every frame keep it on the stack. */
  private static long probeStack(
      int depth, long a, long b, long c, long d, long e, long f, long g, long h) {
    return depth == 0
        ? 1
        : probeStack(depth - 1, b, c, d, e, f, g, h, a) | a | b | c | d | e | f | g | h;
  }
}
