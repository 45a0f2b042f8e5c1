package dev.redlock.cli.process;

import dev.redlock.cli.process.ProcessSearch.Member;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Follows and stops all processes of a command.
 *
 * <p>Searches run on a thread of their own, so a signal never waits for one: it goes to the known
 * processes at once, and to the others as they are found. The code that signals uses no lambda or
 * stream, because their first use is slow, above all on a host that the command has overloaded.
 */
final class ProcessTree {
  private static final long POLL_INTERVAL = TimeUnit.MILLISECONDS.toNanos(10);

  /** About how much processor time the system needs to end one process. */
  private static final long EXIT_TIME = TimeUnit.MICROSECONDS.toNanos(500);

  /** Processes that outlive KILL by this long are reported as survivors. */
  private static final long KILL_PATIENCE = TimeUnit.SECONDS.toNanos(2);

  /** Ends the fight with a process that cannot be killed and keeps starting new ones. */
  private static final long LONGEST_KILL = TimeUnit.SECONDS.toNanos(60);

  private final ProcessSearch search;
  private final Semaphore requests = new Semaphore(0);

  /** Whether one of the requests is for more than a glance. */
  private final AtomicBoolean completeRequested = new AtomicBoolean();

  /** The thread that waits for a search, if any. */
  private volatile @Nullable Thread waiter;

  /** When the last complete search began. A glance does not count, here or below. */
  private volatile long searchedAt = System.nanoTime() - 1;

  /** When the last search began that found no process alive. */
  private volatile long emptyAt = searchedAt;

  private volatile long searchTime;

  ProcessTree(String marker) {
    search = new ProcessSearch(marker);
    Thread searcher =
        new Thread("process-search") {
          @Override
          public void run() {
            searchOnRequest();
          }
        };
    searcher.setDaemon(true);
    searcher.start();
  }

  void addRoot(ProcessHandle root) {
    search.addRoot(root);
  }

  void skipOlderThan(long startTime) {
    search.skipOlderThan(startTime);
  }

  /** How many nanoseconds the last search took. */
  long searchTime() {
    return searchTime;
  }

  /** Asks for a search, and does not wait for it. */
  void requestSearch() {
    completeRequested.set(true);
    requests.release();
  }

  /** Like {@link #requestSearch}, for a cheap search that may miss a process with a reused id. */
  void requestGlance() {
    requests.release();
  }

  /** Asks for a search, and waits for it for this long at most. */
  void awaitSearch(long nanos) {
    long start = System.nanoTime();
    requestSearch();
    awaitSearchSince(start, nanos);
  }

  /** Waits this long at most for a search that began after this time. Returns whether one ended. */
  boolean awaitSearchSince(long time, long nanos) {
    long deadline = System.nanoTime() + nanos;
    waiter = Thread.currentThread();
    while (!hasSearchedSince(time) && deadline - System.nanoTime() > 0) {
      pause(deadline - System.nanoTime());
    }
    waiter = null;
    return hasSearchedSince(time);
  }

  /** Returns whether a search that began after this time has found no process alive. */
  boolean isEmptySince(long time) {
    return emptyAt - time > 0;
  }

  /** Returns whether a process that is already known still runs. This needs no search. */
  boolean hasLiveMember() {
    for (Member member : search.members()) {
      if (!ProcessSearch.hasEnded(member.handle())) {
        return true;
      }
    }
    return false;
  }

  List<ProcessHandle> members() {
    List<ProcessHandle> handles = new ArrayList<>();
    for (Member member : search.members()) {
      handles.add(member.handle());
    }
    return handles;
  }

  /** Sends TERM to the known processes. */
  void terminate() {
    for (Member member : search.members()) {
      member.handle().destroy();
    }
  }

  /**
   * Sends TERM to each process that runs now, and returns when all have ended or it is time for
   * {@link #kill}. Processes that start later get no TERM, since they may be doing the clean-up.
   *
   * @return whether any process got TERM
   */
  boolean terminateBy(long killAt) {
    long start = System.nanoTime();
    long startTicks = ProcStat.ticksSinceBoot();
    Set<ProcessHandle> known = new HashSet<>(members());
    Set<ProcessHandle> told = new HashSet<>();
    // A large job takes long to kill, so KILL starts early: by twice the time that sending TERM
    // took, and by the time that its processes need to exit. A quarter of the grace always stays.
    long earliest = start + (killAt - start) / 4;
    long until = killAt;
    while (until - System.nanoTime() > 0 && !isEmptySince(start)) {
      for (Member member : search.members()) {
        long before = System.nanoTime();
        if (until - before <= 0) {
          break;
        } else if ((member.startTime() <= startTicks || known.contains(member.handle()))
            && told.add(member.handle())) {
          member.handle().destroy();
          until -= Math.min(2 * (System.nanoTime() - before) + EXIT_TIME, until - earliest);
        }
      }
      requestSearch();
      pause(Math.min(POLL_INTERVAL, until - System.nanoTime()));
    }
    return !told.isEmpty();
  }

  /** Waits until all processes have ended, or until this time. */
  void awaitEnd(long deadline) {
    long start = System.nanoTime();
    while (deadline - System.nanoTime() > 0 && !isEmptySince(start)) {
      requestSearch();
      pause(Math.min(POLL_INTERVAL, deadline - System.nanoTime()));
    }
  }

  /**
   * Sends KILL to every process, also to those that are started meanwhile.
   *
   * @return the survivors: another user's processes, or ones that are stuck in the kernel
   */
  List<ProcessHandle> kill() {
    long start = System.nanoTime();
    long lastKill = start;
    Set<ProcessHandle> killed = new HashSet<>();
    while (true) {
      // Read before the signals, so that all that this search found gets one.
      boolean outOfPatience = hasSearchedSince(lastKill + KILL_PATIENCE);
      for (Member member : search.members()) {
        if (killed.add(member.handle()) && member.handle().destroyForcibly()) {
          lastKill = System.nanoTime();
          outOfPatience = false;
        }
      }
      if (isEmptySince(lastKill) || outOfPatience || System.nanoTime() - start > LONGEST_KILL) {
        return members();
      }
      requestSearch();
      pause(POLL_INTERVAL);
    }
  }

  boolean hasSearchedSince(long time) {
    return searchedAt - time >= 0;
  }

  private void searchOnRequest() {
    while (true) {
      requests.acquireUninterruptibly();
      requests.drainPermits();
      boolean complete = completeRequested.getAndSet(false);
      long start = System.nanoTime();
      search.run(complete);
      searchTime = System.nanoTime() - start;
      if (complete) {
        if (search.members().isEmpty()) {
          emptyAt = start;
        }
        searchedAt = start;
        LockSupport.unpark(waiter);
      }
    }
  }

  /** An interrupt only announces a signal, which stays in its queue. */
  private static void pause(long nanos) {
    Thread.interrupted();
    LockSupport.parkNanos(nanos);
  }
}
