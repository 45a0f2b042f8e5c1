package dev.redlock.benchmarks.subjects;

/** A kind of lock, the interface to it, and how many names it covers. */
public record Usage(Kind kind, Api api, int names) {
  public static final Usage MUTEX = new Usage(Kind.MUTEX, Api.BLOCKING, 1);

  /** Of every semaphore. */
  public static final int PERMITS = 3;

  public enum Kind {
    MUTEX,
    FAIR,
    READ,
    WRITE,
    SEMAPHORE,
    MULTI;

    /** How many may hold it at once. */
    public int capacity() {
      return this == READ ? Integer.MAX_VALUE : this == SEMAPHORE ? PERMITS : 1;
    }
  }

  public enum Api {
    BLOCKING,
    ASYNC,
    REACTOR,
    COROUTINES,
    LOCK,
    WITHLOCK,
    SPRING,
    SHEDLOCK,
    JDBC,
    FENCED;

    public boolean needsDatabase() {
      return this == JDBC || this == FENCED;
    }
  }
}
