package dev.redlock.cli.process;

/**
 * What the guard is to do unless it hears again. Each line stands alone, so a guard that was
 * restarted needs no earlier one.
 *
 * <p>Times are {@link System#nanoTime()}, which on Linux and macOS is one clock for all processes.
 * A relative time would be wrong by however long its sender or its reader was paused.
 *
 * @param pid the command's process, or 0 before it starts
 * @param since a time before the command's start, in the unit of {@link ProcStat#startTime}, or 0
 * @param termAt when to send TERM
 * @param grace the nanoseconds from TERM to KILL; KILL comes at {@code termAt + grace} at the
 *     latest
 */
record Orders(long pid, long since, long termAt, long grace) {
  static Orders parse(String line) {
    String[] words = line.split(" ", -1);
    return new Orders(
        Long.parseLong(words[0]),
        Long.parseLong(words[1]),
        Long.parseLong(words[2]),
        Long.parseLong(words[3]));
  }

  String line() {
    return pid + " " + since + " " + termAt + " " + grace;
  }

  /**
   * Returns orders to stop soon. TERM can orphan processes that are not known yet, so a search gets
   * a short, fixed head start.
   */
  Orders stopSoon() {
    long now = System.nanoTime();
    return new Orders(pid, since, now + Math.min(termAt - now, grace / 20), grace);
  }

  /** When to send KILL, if TERM is sent now. */
  long killAt() {
    long now = System.nanoTime();
    return now + Math.min(0, termAt - now) + grace;
  }
}
