package dev.redlock.micrometer;

import static dev.redlock.micrometer.LockTags.lowerCase;

import dev.redlock.Lease;
import dev.redlock.LockListener;
import dev.redlock.LockMode;
import dev.redlock.LossReason;
import dev.redlock.NodeStatus;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.WaitObserver;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Records what a client does: {@code Redlock.builder().listener(new RedlockMetrics(registry))}.
 * Make one for a registry; several clients may share it.
 *
 * <ul>
 *   <li>{@code redlock.acquire}: a timer of waits, by {@code outcome}
 *   <li>{@code redlock.hold}: a timer of holds, by {@code outcome}
 *   <li>{@code redlock.losses}: a counter, by {@code reason}
 *   <li>{@code redlock.renewal.failures}: a counter
 *   <li>{@code redlock.leases}: a gauge of the leases held now
 *   <li>{@code redlock.waiters}: a gauge of the calls that wait for a lock now
 *   <li>{@code redlock.node.voting}: a gauge, 1 or 0, by {@code node}
 * </ul>
 *
 * <p>The timers and counters also have the tags {@code mode} and {@code group}.
 */
public final class RedlockMetrics implements LockListener {
  private final MeterRegistry registry;
  private final LockTags lockTags;
  private final AtomicInteger waiters = new AtomicInteger();
  private final WaitObserver waitEnded = (_, _) -> waiters.decrementAndGet();
  private final AtomicInteger leases = new AtomicInteger();
  private final Map<String, AtomicInteger> voting = new ConcurrentHashMap<>();

  /** Puts every lock in the group {@code all}, since names often hold ids and have no bound. */
  public RedlockMetrics(MeterRegistry registry) {
    this(registry, _ -> "all");
  }

  /**
   * Tags each lock with a group.
   *
   * @param groupOfName gets a lock's name, or a multi-lock's first. Null, and any group after the
   *     first 100, becomes {@code other}.
   */
  public RedlockMetrics(MeterRegistry registry, Function<String, @Nullable String> groupOfName) {
    this.registry = Objects.requireNonNull(registry, "registry");
    this.lockTags = new LockTags(groupOfName);
    Gauge.builder("redlock.leases", leases::get).description("Leases held now").register(registry);
    Gauge.builder("redlock.waiters", waiters::get)
        .description("Calls that wait for a lock now")
        .register(registry);
  }

  @Override
  public WaitObserver onWaitStarted(List<String> names, LockMode mode) {
    waiters.incrementAndGet();
    return waitEnded;
  }

  @Override
  public void onAcquired(Lease lease, Duration waited) {
    leases.incrementAndGet();
    recordWait(tags(lease), "acquired", waited);
  }

  @Override
  public void onBusy(List<String> names, LockMode mode, Duration waited) {
    recordWait(tags(names, mode), "busy", waited);
  }

  @Override
  public void onUnavailable(
      List<String> names, LockMode mode, Duration waited, QuorumUnavailableException cause) {
    recordWait(tags(names, mode), "unavailable", waited);
  }

  @Override
  public void onReleased(Lease lease, Duration held) {
    leases.decrementAndGet();
    recordHold(tags(lease), "released", held);
  }

  @Override
  public void onRenewalFailed(Lease lease, QuorumUnavailableException cause) {
    Counter.builder("redlock.renewal.failures")
        .description("Renewals that got no quorum")
        .tags(tags(lease))
        .register(registry)
        .increment();
  }

  @Override
  public void onLost(Lease lease, LossReason reason, Duration held) {
    leases.decrementAndGet();
    Tags tags = tags(lease);
    recordHold(tags, "lost", held);
    Counter.builder("redlock.losses")
        .description("Leases that ended without a release")
        .tags(tags.and("reason", lowerCase(reason)))
        .register(registry)
        .increment();
  }

  @Override
  public void onNodeChanged(NodeStatus node) {
    voting
        .computeIfAbsent(node.node(), this::votingGauge)
        .set(node.state() == NodeStatus.State.VOTING ? 1 : 0);
  }

  private AtomicInteger votingGauge(String node) {
    AtomicInteger votes = new AtomicInteger();
    Gauge.builder("redlock.node.voting", votes::get)
        .description("1 while the node's votes count")
        .tag("node", node)
        .register(registry);
    return votes;
  }

  private void recordWait(Tags tags, String outcome, Duration waited) {
    Timer.builder("redlock.acquire")
        .description("Time from asking for a lock to the outcome")
        .tags(tags.and("outcome", outcome))
        .register(registry)
        .record(waited);
  }

  private void recordHold(Tags tags, String outcome, Duration held) {
    Timer.builder("redlock.hold")
        .description("Time from a grant to its release or loss")
        .tags(tags.and("outcome", outcome))
        .register(registry)
        .record(held);
  }

  private Tags tags(Lease lease) {
    return tags(lease.names(), lease.mode());
  }

  private Tags tags(List<String> names, LockMode mode) {
    return Tags.of("mode", lowerCase(mode), "group", lockTags.group(names));
  }
}
