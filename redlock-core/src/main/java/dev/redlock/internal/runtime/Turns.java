package dev.redlock.internal.runtime;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The work of a {@link ProtocolLoop}, and the lock that lets one thread at a time do it. */
final class Turns {

  /** Of each kind, so that a flood of one kind cannot hold up the others. */
  private static final int STEPS_PER_TURN = 256;

  final Inbox inbox = new Inbox();

  /** Releases have a queue of their own, so that they pass a flood of new calls. */
  final Inbox releases = new Inbox();

  final Timers timers = new Timers();
  final Gathering gathering;

  private final ProtocolLoop loop;

  /** Only the client's own threads ever wait for it. It is fair, so that none of them starves. */
  private final ReentrantLock lock = new ReentrantLock(true);

  private final Queue<Runnable> replies = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> deferred = new ArrayDeque<>();
  private @Nullable Deque<Runnable> effects;
  private volatile long count;

  Turns(ProtocolLoop loop) {
    this.loop = loop;
    this.gathering = new Gathering(loop);
  }

  /** Waits for the lock, and takes a turn in which {@code step} follows the queued replies. */
  void take(Runnable step) {
    lock.lock();
    runAndUnlock(step);
  }

  /** Takes a turn, unless another thread has the lock or waits for it. That thread then does it. */
  boolean tryTake(@Nullable Runnable step) {
    if (lock.isLocked() || lock.hasQueuedThreads() || !lock.tryLock()) {
      return false;
    }
    runAndUnlock(step);
    return true;
  }

  void addReply(Runnable step) {
    replies.add(step);
  }

  /** Whether a turn is needed now, timers aside. Requests wait while callers are being gathered. */
  boolean hasWork() {
    return loop.failure() == null
        && (!replies.isEmpty()
            || hasBacklog()
            || (gathering.isOn() ? gathering.isComplete() : hasArrivals()));
  }

  boolean hasBacklog() {
    return inbox.hasBacklog() || releases.hasBacklog();
  }

  private boolean hasArrivals() {
    return inbox.hasArrivals() || releases.hasArrivals();
  }

  /** Whether a thread is taking a turn. It looks for more work once it has unlocked. */
  boolean isTaken() {
    return lock.isLocked();
  }

  long count() {
    return count;
  }

  void defer(Runnable task) {
    deferred.add(task);
  }

  Deque<Runnable> effects() {
    if (effects == null) {
      effects = new ArrayDeque<>();
    }
    return effects;
  }

  /** The loop has failed. Waits for the last turn to end, and refuses what is left. */
  void refuseAll() {
    while (!lock.tryLock()) {
      Threads.pauseBriefly();
    }
    timers.clear();
    lock.unlock();
    releases.refuseAll();
    inbox.refuseAll();
  }

  private void runAndUnlock(@Nullable Runnable step) {
    Deque<Runnable> due;
    try {
      if (loop.failure() == null) {
        runSteps(step);
      }
    } catch (Throwable e) {
      loop.fail(e);
    } finally {
      due = effects;
      effects = null;
      lock.unlock();
    }
    while (due != null && !due.isEmpty()) {
      try {
        due.remove().run();
      } catch (Throwable e) {
        // The protocol believes that a batch has left, or that a caller has been woken.
        loop.fail(e);
      }
    }
  }

  /** A call never runs before a release that came earlier, or it could find its own lock busy. */
  private void runRequests() {
    boolean tookEveryRelease = !releases.hasBacklog();
    inbox.take();
    releases.take();
    releases.run(STEPS_PER_TURN);
    inbox.run(tookEveryRelease && !releases.hasBacklog() ? STEPS_PER_TURN : 0);
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the lock writes it.
  private void runSteps(@Nullable Runnable step) {
    count++;
    // Replies come before timers, so that nothing times out while its answer lies in the queue.
    // There are few of them, since each node has only a few batches in flight.
    for (Runnable reply = replies.poll(); reply != null; reply = replies.poll()) {
      reply.run();
    }
    if (step != null) {
      step.run();
    }
    timers.runDue(loop.nanos(), STEPS_PER_TURN);
    runRequests();
    if (gathering.isComplete()) {
      gathering.end();
    }
    for (Runnable task = deferred.poll(); task != null; task = deferred.poll()) {
      task.run();
    }
    gathering.beginIfCrowded();
  }
}
