package dev.redlock.internal.runtime;

/** Makes the client's threads, none of which keeps the JVM alive. */
public final class Threads {

  private Threads() {}

  /** An unstarted daemon thread that carries none of its creator's thread-locals. */
  public static Thread daemon(String role, Runnable task) {
    Thread thread = new Thread(null, task, "redlock-" + role, 0, false);
    thread.setDaemon(true);
    return thread;
  }
}
