package dev.redlock.benchmarks.subjects;

/** What is timed. */
public enum Subject {
  OURS("ours", "Redlock for Java"),
  REDISSON_REDLOCK("redisson-redlock", "Redisson RedLock"),
  REDISSON("redisson", "Redisson"),
  IN_TURN("in-turn", "Textbook, in turn"),
  AT_ONCE("at-once", "Textbook, at once"),
  CURATOR("curator", "Curator"),
  ETCD("etcd", "etcd"),
  RAW("raw", "Raw sockets"),
  JDK("jdk", "JDK, in process");

  private final String id;
  private final String title;

  Subject(String id, String title) {
    this.id = id;
    this.title = title;
  }

  /** Its name on the command line. */
  public String id() {
    return id;
  }

  public String title() {
    return title;
  }

  /** Raw sockets and the JDK are references, not distributed locks that anybody could use. */
  public boolean isPeer() {
    return this != OURS && this != RAW && this != JDK;
  }

  public Client connect(Endpoints endpoints) throws Exception {
    return switch (this) {
      case OURS -> new OurClient(endpoints);
      case REDISSON_REDLOCK -> new RedissonRedLockClient(endpoints);
      case REDISSON -> new RedissonOneNodeClient(endpoints);
      case IN_TURN -> new InTurnClient(endpoints);
      case AT_ONCE -> new AtOnceClient(endpoints);
      case CURATOR -> new CuratorClient(endpoints);
      case ETCD -> new EtcdClient(endpoints);
      case JDK -> new InProcessClient();
      case RAW -> new RawClient(endpoints);
    };
  }
}
