package dev.redlock.internal.client;

import dev.redlock.DistributedLock;
import dev.redlock.DistributedReadWriteLock;
import dev.redlock.LeaderElection;
import dev.redlock.LeaderListener;
import dev.redlock.LockActivity;
import dev.redlock.Redlock;
import dev.redlock.internal.Settings;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.runtime.ProtocolLoop;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;

/** Turns each kind of lock into its {@link LockSpec}. */
public final class DefaultRedlock extends DefaultAdmin implements Redlock {

  private static final int MAX_PERMITS = 10_000;
  static final int MAX_NAMES = 1000;

  private final Reentry reentry = new Reentry(engine);

  /** Connects. */
  public DefaultRedlock(Settings settings) {
    super(settings);
  }

  @Override
  public DistributedLock lock(String name) {
    return of(LockSpec.exclusive(List.of(Arguments.name(name))));
  }

  @Override
  public DistributedLock fairLock(String name) {
    return of(LockSpec.fair(Arguments.name(name)));
  }

  @Override
  public DistributedReadWriteLock readWriteLock(String name) {
    return new DefaultReadWriteLock(of(LockSpec.read(Arguments.name(name))), lock(name));
  }

  @Override
  public DistributedLock semaphore(String name, int permits) {
    if (permits < 1 || permits > MAX_PERMITS) {
      throw new IllegalArgumentException("A semaphore has 1 to 10000 permits, not " + permits);
    }
    return of(LockSpec.permit(Arguments.name(name), permits));
  }

  @Override
  public DistributedLock multiLock(Collection<String> names) {
    Arguments.check(
        !names.isEmpty(), "A multi-lock needs at least one name, but the list is empty");
    TreeSet<String> sorted = new TreeSet<>();
    for (String name : names) {
      sorted.add(Arguments.name(name));
      Arguments.check(sorted.size() <= MAX_NAMES, "Too many names; a multi-lock's limit is 1000");
    }
    return of(LockSpec.exclusive(List.copyOf(sorted)));
  }

  @Override
  public LeaderElection leaderElection(String name, LeaderListener listener) {
    DefaultLeaderElection candidate =
        new DefaultLeaderElection(engine, lock(name), Objects.requireNonNull(listener, "listener"));
    candidate.start();
    return candidate;
  }

  @Override
  public boolean release(String handle) {
    return release(Handle.parse(handle));
  }

  @Override
  public LockActivity activity() {
    ProtocolLoop loop = engine.loop;
    // A failure ends every lease and every wait.
    return OpenCalls.describe(loop.failure() == null ? loop.call(engine.calls::copy) : List.of());
  }

  @Override
  public int waiterCount() {
    return engine.waiting.get();
  }

  private DistributedLock of(LockSpec spec) {
    return new DefaultLock(engine, reentry, spec, Limits.NONE);
  }
}
