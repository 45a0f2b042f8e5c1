package dev.redlock.cli.process;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * The signals that the caller of {@code redlock} ignores and blocks. A command must inherit those
 * and no others, but the JVM changes both sets.
 */
final class CallerSignals {
  /**
   * The lines SigBlk and SigIgn of the caller's /proc/self/status. The start script sets it if the
   * system has /proc and an {@code env} that can restore them.
   */
  private static final @Nullable String STATUS = System.getProperty("redlock.signals");

  private CallerSignals() {}

  static boolean isIgnoredOrBlocked(int signal) {
    return contains(mask("SigIgn:") | mask("SigBlk:"), signal);
  }

  /** Returns a command line that runs this script with the caller's signal settings. */
  static List<String> shell(String script) {
    List<String> command = new ArrayList<>();
    if (STATUS != null) {
      command.add("env");
      command.add("--default-signal");
      addOption(command, "--ignore-signal=", mask("SigIgn:"));
      addOption(command, "--block-signal=", mask("SigBlk:"));
    }
    command.addAll(List.of("/bin/sh", "-c", script, "redlock"));
    return command;
  }

  private static void addOption(List<String> command, String option, long mask) {
    StringJoiner numbers = new StringJoiner(",", option, "").setEmptyValue("");
    for (int signal = 1; signal <= Long.SIZE; signal++) {
      // The C library keeps 32 and 33 for itself, and env refuses them.
      if (contains(mask, signal) && signal != 32 && signal != 33) {
        numbers.add(Integer.toString(signal));
      }
    }
    if (numbers.length() > 0) {
      command.add(numbers.toString());
    }
  }

  private static boolean contains(long mask, int signal) {
    return (mask >>> (signal - 1) & 1) != 0;
  }

  private static long mask(String label) {
    if (STATUS == null) {
      return 0;
    }
    int start = STATUS.indexOf(label) + label.length() + 1;
    return Long.parseUnsignedLong(STATUS, start, start + 16, 16);
  }
}
