package dev.redlock;

import static dev.redlock.Checks.attempt;
import static dev.redlock.Deployment.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import redis.clients.jedis.exceptions.JedisException;

/**
 * What goes on while a test breaks a cluster: one client holds a lease, and another keeps trying to
 * get it and keeps taking a second name. {@link #finish} checks what they saw.
 */
final class ClusterLoad implements AutoCloseable {
  private final Redlock rival;
  private final Lease held;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final List<Future<?>> loops = new ArrayList<>();
  private final Set<RedisNode> down = ConcurrentHashMap.newKeySet();

  /** For how long the cluster itself has refused commands. */
  private final AtomicLong refusedNanos = new AtomicLong();

  private final AtomicLong longestWait = new AtomicLong();
  private final AtomicLong lastToken = new AtomicLong();
  private volatile boolean done;

  ClusterLoad(RedisCluster cluster, Redlock holder, Redlock rival) throws InterruptedException {
    this.rival = rival;
    this.held = holder.lock("held").acquire(PATIENCE);
    repeat(this::tryTheHeldName);
    repeat(this::takeAnotherName);
    repeat(this::timeRefusals);
    cluster.members().forEach(member -> repeat(() -> watch(member)));
  }

  /** Returns the longest wait for the other name, without the time when the cluster was down. */
  Duration finish() throws Exception {
    done = true;
    for (Future<?> loop : loops) {
      loop.get(2 * PATIENCE.toSeconds(), SECONDS);
    }
    assertThat(held.release()).as("valid, not lost for %s", held.lossReason()).isTrue();
    assertThat(Checks.tokenOf(rival.lock("held"))).isGreaterThan(held.token());
    assertThat(lastToken.get()).isPositive();
    return Duration.ofNanos(longestWait.get());
  }

  @Override
  public void close() {
    done = true;
    threads.shutdownNow();
  }

  private void repeat(Callable<?> step) {
    loops.add(
        threads.submit(() -> {
          while (!done) {
            step.call();
          }
          return null;
        }));
  }

  private Object tryTheHeldName() throws InterruptedException {
    assertThat(attempt(rival.lock("held"))).as("a second lease").isEmpty();
    Thread.sleep(10);
    return null;
  }

  private Object takeAnotherName() throws InterruptedException {
    long began = System.nanoTime() - refusedNanos.get();
    try (Lease lease = rival.lock("other").acquire(PATIENCE)) {
      longestWait.accumulateAndGet(System.nanoTime() - refusedNanos.get() - began, Math::max);
      assertThat(lease.token()).isGreaterThan(lastToken.getAndSet(lease.token()));
    }
    Thread.sleep(10);
    return null;
  }

  private Object timeRefusals() throws InterruptedException {
    long began = System.nanoTime();
    Thread.sleep(10);
    if (!down.isEmpty()) {
      refusedNanos.addAndGet(System.nanoTime() - began);
    }
    return null;
  }

  /** Each member has its own thread, because a call blocks if the member is frozen just then. */
  private Object watch(RedisNode member) throws InterruptedException {
    if (isDown(member)) {
      down.add(member);
    } else {
      down.remove(member);
    }
    Thread.sleep(50);
    return null;
  }

  /** A member that is dead, frozen or a replica refuses nothing that a client needs. */
  private static boolean isDown(RedisNode member) {
    try {
      return String.valueOf(member.call("CLUSTER", "INFO")).contains("cluster_state:fail")
          && member.info("role").equals("master");
    } catch (JedisException | IllegalStateException notRunning) {
      return false;
    }
  }
}
