package dev.redlock.benchmarks.subjects;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson's locks on the first node or on a Cluster, renewed by its watchdog. */
final class RedissonOneNodeClient implements Client {
  private static final String CLUSTER = "redis-cluster://";
  private static final long PERMIT_SECONDS = 30;

  /** Stands for a thread in the asynchronous calls. */
  private final AtomicLong owners = new AtomicLong(1L << 32);

  private final RedissonClient redisson;

  RedissonOneNodeClient(Endpoints endpoints) {
    redisson = connect(endpoints.uris().getFirst());
  }

  static RedissonClient connect(String uri) {
    Config config = new Config();
    // Its default of 32 would crowd a small machine.
    config.setNettyThreads(2 * Runtime.getRuntime().availableProcessors());
    if (uri.startsWith(CLUSTER)) {
      for (String member : uri.substring(CLUSTER.length()).split(",", -1)) {
        config.useClusterServers().addNodeAddress("redis://" + member);
      }
    } else {
      config.useSingleServer().setAddress(uri);
    }
    return Redisson.create(config);
  }

  @Override
  public Cycle prepare(Usage usage, List<String> names) {
    String name = names.getFirst();
    boolean async = usage.api() == Usage.Api.ASYNC;
    return switch (usage.kind()) {
      case MUTEX -> cycle(redisson.getLock(name), async);
      case FAIR -> cycle(redisson.getFairLock(name), async);
      case READ -> cycle(redisson.getReadWriteLock(name).readLock(), async);
      case WRITE -> cycle(redisson.getReadWriteLock(name).writeLock(), async);
      case MULTI ->
          cycle(
              redisson.getMultiLock(names.stream().map(redisson::getLock).toArray(RLock[]::new)),
              async);
      // The permits of the plain RSemaphore do not come back after a crash.
      case SEMAPHORE -> cycle(redisson.getPermitExpirableSemaphore(name), async);
    };
  }

  private Cycle cycle(RLock lock, boolean async) {
    if (!async) {
      return Cycle.of(lock);
    }
    long owner = owners.incrementAndGet();
    return section ->
        lock.lockAsync(owner)
            .thenCompose(locked -> {
              section.run(Section.NO_TOKEN);
              return lock.unlockAsync(owner);
            })
            .toCompletableFuture()
            .join();
  }

  private static Cycle cycle(RPermitExpirableSemaphore semaphore, boolean async) {
    semaphore.trySetPermits(Usage.PERMITS);
    if (async) {
      return section ->
          semaphore
              .acquireAsync(PERMIT_SECONDS, TimeUnit.SECONDS)
              .thenCompose(permit -> {
                section.run(Section.NO_TOKEN);
                return semaphore.releaseAsync(permit);
              })
              .toCompletableFuture()
              .join();
    }
    return section -> {
      String permit = semaphore.acquire(PERMIT_SECONDS, TimeUnit.SECONDS);
      section.run(Section.NO_TOKEN);
      semaphore.release(permit);
    };
  }
}
