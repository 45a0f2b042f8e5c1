package dev.redlock.cli.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** What Linux's /proc says of a process and {@link ProcessHandle} does not. Elsewhere, nothing. */
final class ProcStat {
  // Fields of /proc/PID/stat, numbered as in proc(5).
  private static final int STATE = 3;
  private static final int GROUP = 5;
  private static final int THREADS = 20;
  private static final int START_TIME = 22;
  private static final int MEMORY = 23;
  private static final int ENVIRONMENT_END = 51;

  private static final int EXEC_PATIENCE_MILLIS = 50;

  /** The host's processes by their ids, and whether one ended while they were being listed. */
  record Listing(Map<String, ProcessHandle> processes, boolean missedOne) {}

  private ProcStat() {}

  /**
   * The JDK's own listing starts again whenever the number of processes has grown meanwhile, so it
   * may never end beside a command that keeps forking.
   *
   * @param trusted processes that are not looked up again if their ids are still there
   */
  static Listing allProcesses(Map<String, ProcessHandle> trusted) {
    Map<String, ProcessHandle> all = new HashMap<>();
    String[] names = new File("/proc").list();
    if (names == null) {
      ProcessHandle.allProcesses().forEach(each -> all.put(Long.toString(each.pid()), each));
      return new Listing(all, false);
    }
    int listed = 0;
    for (String name : names) {
      if (Character.isDigit(name.charAt(0))) {
        listed++;
        ProcessHandle process = trusted.get(name);
        process = process != null ? process : ProcessHandle.of(Long.parseLong(name)).orElse(null);
        if (process != null) {
          all.put(name, process);
        }
      }
    }
    return new Listing(all, all.size() < listed);
  }

  /** A zombie counts as alive for the JDK, and in a container nobody may ever collect it. */
  static boolean isZombie(long pid) {
    return field(pid, STATE).equals("Z") && field(pid, THREADS).equals("1");
  }

  /** True also if that cannot be told. */
  static boolean inSameGroup(long pid, long other) {
    return field(pid, GROUP).equals(field(other, GROUP));
  }

  /** In clock ticks since boot, or 0 if it cannot be told. */
  static long startTime(long pid) {
    return number(field(pid, START_TIME));
  }

  /** Like {@link #startTime}, and by the same clock. */
  static long startTimeOfThisThread() {
    return number(field(read("/proc/thread-self/stat"), START_TIME));
  }

  /**
   * The present time in the unit of {@link #startTime}, which is a hundredth of a second. Some
   * containers count it from their own start.
   */
  static long ticksSinceBoot() {
    String uptime = read("/proc/uptime");
    int end = uptime.indexOf(' ');
    return end < 0 ? 0 : Long.parseLong(uptime.substring(0, end).replace(".", ""));
  }

  static boolean hasVariable(long pid, String name) {
    String environment = read(pid, "environ");
    // In the middle of an exec the environment reads as empty, and that is just where a background
    // job is when the script that started it ends.
    if (environment.isEmpty() && number(field(pid, MEMORY)) > 0) {
      for (int i = 0; i < EXEC_PATIENCE_MILLIS && field(pid, ENVIRONMENT_END).equals("0"); i++) {
        LockSupport.parkNanos(1_000_000);
      }
      environment = read(pid, "environ");
    }
    return environment.contains(name + "=");
  }

  private static long number(String field) {
    return field.isEmpty() ? 0 : Long.parseUnsignedLong(field);
  }

  private static String field(long pid, int number) {
    return field(read(pid, "stat"), number);
  }

  private static String field(String stat, int number) {
    // The second field is the program's name in brackets, and may contain anything.
    String[] fromState = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", number);
    return number - STATE < fromState.length ? fromState[number - STATE] : "";
  }

  private static String read(long pid, String file) {
    return read("/proc/" + pid + "/" + file);
  }

  private static String read(String path) {
    try (InputStream in = new FileInputStream(path)) {
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (IOException goneOrNotOurs) {
      return "";
    }
  }
}
