package dev.redlock.benchmarks.subjects;

import java.util.List;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Redlock as Redis's documentation gives it: no tokens, no renewal, no queue and no node checks.
 */
abstract class TextbookClient implements Client {
  static final int LEASE_MILLIS = 10_000;
  static final int NODE_TIMEOUT_MILLIS = 200;
  static final String RELEASE =
      "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0";

  private static final int LONGEST_PAUSE_MILLIS = 50;
  private static final long VALID_NANOS =
      TimeUnit.MILLISECONDS.toNanos(LEASE_MILLIS - LEASE_MILLIS / 100 - 2);

  final int quorum;
  private final String id = UUID.randomUUID() + ":";
  private final AtomicLong attempts = new AtomicLong();

  TextbookClient(Endpoints endpoints) {
    quorum = endpoints.uris().size() / 2 + 1;
  }

  /** Whether a quorum set the key. */
  abstract boolean grant(String key, String owner) throws Exception;

  abstract void release(String key, String owner) throws Exception;

  @Override
  public final Cycle prepare(Usage usage, List<String> names) {
    String key = names.getFirst();
    return section -> {
      while (!attempt(key, section)) {
        Thread.sleep(1 + ThreadLocalRandom.current().nextInt(LONGEST_PAUSE_MILLIS));
      }
    };
  }

  private boolean attempt(String key, Section section) throws Exception {
    String owner = id + attempts.incrementAndGet();
    long start = System.nanoTime();
    boolean held = grant(key, owner) && System.nanoTime() - start < VALID_NANOS;
    if (held) {
      section.run(Section.NO_TOKEN);
    }
    release(key, owner);
    return held;
  }
}
