package dev.redlock.cli.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.Map;

/** This side of the pipe to the {@linkplain GuardMain guard process}. */
final class Guard implements AutoCloseable {
  /**
   * The guard must outlive whatever ends or stops {@code redlock}. So it ignores the terminal's
   * signals and leaves the process group. And since {@code pkill -9 java} takes both JVMs, a shell
   * that shows neither "java" nor "redlock" stands by to start it once more.
   */
  private static final String SCRIPT =
      """
      trap '' HUP INT QUIT TERM USR1 USR2 ALRM TSTP TTIN TTOU
      exec $(command -v setsid) /bin/sh -c '
        guard() { "$GUARD_VM" $GUARD_ARGUMENTS; }
        guard || guard'
      """;

  private static final String JVM_OPTIONS =
      "-XX:+IgnoreUnrecognizedVMOptions -Xlog:disable -XX:+DisplayVMOutputToStderr -Xrs"
          + " -XX:-UsePerfData -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xms4m -Xmx64m ";

  private final Process process;
  private boolean stopping;

  Guard(String marker) throws IOException {
    ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", SCRIPT);
    Map<String, String> environment = builder.environment();
    environment.put("GUARD_VM", ThisJvm.executable());
    environment.put("GUARD_ARGUMENTS", JVM_OPTIONS + GuardMain.class.getName());
    environment.put("CLASSPATH", ThisJvm.classPath());
    environment.put(GuardMain.MARKER_VARIABLE, marker);
    process = builder.redirectError(Redirect.INHERIT).start();
  }

  void awaitReady() throws IOException {
    if (process.getInputStream().read() != GuardMain.READY) {
      throw new IOException("the guard process did not start");
    }
  }

  void send(Orders orders) {
    send(orders.line());
  }

  private synchronized void send(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(US_ASCII));
      process.getOutputStream().flush();
    } catch (IOException ended) {
      // The caller learns of it from isOnDuty().
    }
  }

  /** False once the guard has begun to stop the command, or has died. */
  boolean isOnDuty() {
    return process.isAlive() && !hasBegunToStop();
  }

  boolean hasDied() {
    return !process.isAlive() && !hasBegunToStop();
  }

  private synchronized boolean hasBegunToStop() {
    InputStream news = process.getInputStream();
    try {
      while (!stopping && news.available() > 0) {
        stopping = news.read() == GuardMain.STOPPING;
      }
    } catch (IOException ended) {
      // It has said all that it will.
    }
    return stopping;
  }

  /** Lets the guard end without touching any process. */
  void dismiss() {
    send(GuardMain.DISMISSED);
  }

  /** A guard that was not dismissed now stops the command. */
  @Override
  public void close() {
    Pipes.hangUp(process);
  }
}
