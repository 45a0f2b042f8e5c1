package dev.redlock.micrometer;

import static dev.redlock.micrometer.LockTags.lowerCase;

import dev.redlock.LockListener;
import dev.redlock.LockMode;
import dev.redlock.WaitObserver;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Shows each wait for a lock in traces: {@code Redlock.builder().listener(new
 * RedlockObservations(registry))}.
 *
 * <p>The observation is named {@code redlock.wait}. It is a child of the observation that is
 * current on the caller's thread, and it ends when the call has its answer. Its low-cardinality
 * keys are {@code mode}, {@code group} and {@code outcome}, which is a {@link WaitObserver.Result}
 * in lower case. The high-cardinality key {@code name} has the lock's name, or the first name of a
 * multi-lock.
 *
 * <p>At most one observation for each 64 KiB of the maximum heap is open at a time. Further waits
 * are not observed.
 */
public final class RedlockObservations implements LockListener {
  /** If every waiting call had one, the heap would be full before the client's limit on calls. */
  private static final long MAX_OPEN = Runtime.getRuntime().maxMemory() / 65_536;

  private final AtomicLong open = new AtomicLong();
  private final ObservationRegistry registry;
  private final LockTags tags;

  /** Puts every lock in the group {@code all}. */
  public RedlockObservations(ObservationRegistry registry) {
    this(registry, _ -> "all");
  }

  /** Puts each lock in a group, as {@link RedlockMetrics} does. */
  public RedlockObservations(
      ObservationRegistry registry, Function<String, @Nullable String> groupOfName) {
    this.registry = Objects.requireNonNull(registry, "registry");
    this.tags = new LockTags(groupOfName);
  }

  @Override
  public WaitObserver onWaitStarted(List<String> names, LockMode mode) {
    if (open.get() >= MAX_OPEN) {
      return WaitObserver.NONE;
    }
    Observation observation = Observation.createNotStarted("redlock.wait", registry);
    if (observation.isNoop()) {
      return WaitObserver.NONE;
    }
    observation
        .contextualName("wait for lock")
        .lowCardinalityKeyValue("mode", lowerCase(mode))
        .lowCardinalityKeyValue("group", tags.group(names))
        .highCardinalityKeyValue("name", names.getFirst())
        .start();
    open.incrementAndGet();
    return (result, failure) -> {
      open.decrementAndGet();
      observation.lowCardinalityKeyValue("outcome", lowerCase(result));
      if (failure != null) {
        observation.error(failure);
      }
      observation.stop();
    };
  }
}
