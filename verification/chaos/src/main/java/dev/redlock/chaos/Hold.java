package dev.redlock.chaos;

/**
 * One lease of one worker, and the update that it tried. Times are {@link System#nanoTime}, which
 * on Linux is one clock for all processes.
 *
 * @param element what it tried to add to the set; no other hold has the same
 * @param requested just before the worker asked for the lock
 * @param acquired just after it got the lease
 * @param validUntil the release, or else the latest moment that the lease was seen to promise
 * @param finished when the database answered
 */
record Hold(
    int worker,
    int element,
    long token,
    long requested,
    long acquired,
    long validUntil,
    long finished,
    boolean acknowledged) {

  /** False if a pause used up the validity before the worker saw any of it. */
  boolean wasValid() {
    return validUntil > acquired;
  }

  String toLine() {
    return "%s %s %s %s %s %s %s %s"
        .formatted(worker, element, token, requested, acquired, validUntil, finished, acknowledged);
  }

  static Hold parse(String line) {
    String[] fields = line.split(" ", -1);
    return new Hold(
        Integer.parseInt(fields[0]),
        Integer.parseInt(fields[1]),
        Long.parseLong(fields[2]),
        Long.parseLong(fields[3]),
        Long.parseLong(fields[4]),
        Long.parseLong(fields[5]),
        Long.parseLong(fields[6]),
        Boolean.parseBoolean(fields[7]));
  }
}
