package dev.redlock.internal.runtime;

import dev.redlock.internal.protocol.Times;
import java.util.concurrent.locks.LockSupport;

/**
 * A {@link ProtocolLoop}'s own thread. It runs the timers and whatever no other thread may run, and
 * its lateness shows how long this process has stood still.
 */
final class TimerThread {

  /** It wakes at least this often, so that its lateness measures a pause. */
  private static final long TICK = 50 * Times.MILLI;

  private static final long SHORT_TICK = 10 * Times.MILLI;
  private static final long USUAL_LATENESS = 10 * Times.MILLI;

  /** After it was a whole tick late, the processors count as scarce for this long. */
  private static final long SCARCITY = 1000 * Times.MILLI;

  private final ProtocolLoop loop;
  private final Turns turns;
  private final ProtocolLoop.Supervisor supervisor;
  private final Thread thread = Threads.daemon("timer", this::run);
  private final Runnable noteLateness = this::noteLateness;
  private final Runnable planNextWake = this::planNextWake;
  private final Runnable wake = this::wake;
  private volatile boolean asleep;
  private volatile long nextWake;
  private volatile long stalled;
  private volatile boolean processorsAreScarce;
  private long scarceUntil;

  TimerThread(ProtocolLoop loop, Turns turns, ProtocolLoop.Supervisor supervisor) {
    this.turns = turns;
    this.loop = loop;
    this.supervisor = supervisor;
  }

  void start() {
    nextWake = loop.nanos();
    thread.start();
  }

  void wake() {
    LockSupport.unpark(thread);
  }

  /** Cheaper than {@link #wake}, for work that {@link Turns#hasWork} shows. */
  void wakeForWork() {
    if (asleep) {
      asleep = false;
      wake();
    }
  }

  /** A timer is due at {@code at}. Call it inside a step. */
  void wakeBy(long at) {
    if (at < nextWake) {
      nextWake = Math.min(nextWake, Math.max(at, loop.nanos()));
      loop.afterStep(wake);
    }
  }

  long lateness() {
    return Math.max(0, loop.nanos() - nextWake - USUAL_LATENESS);
  }

  long stalledNanos() {
    return stalled + lateness();
  }

  boolean processorsAreScarce() {
    return processorsAreScarce;
  }

  private void run() {
    while (loop.failure() == null && (!loop.isClosed() || turns.hasWork())) {
      try {
        turns.take(noteLateness);
        long tick = supervisor.tick() ? SHORT_TICK : TICK;
        asleep = true;
        if (!turns.hasWork() && !loop.isClosed() && loop.failure() == null) {
          Thread.interrupted(); // With the flag set, it would spin instead of sleeping.
          LockSupport.parkNanos(Math.min(tick, nextWake - loop.nanos()));
        }
        asleep = false;
      } catch (Throwable e) {
        loop.fail(e);
      }
    }
    while (loop.failure() != null) {
      try {
        turns.refuseAll();
        supervisor.recover();
        return;
      } catch (OutOfMemoryError e) {
        Threads.pauseBriefly();
      }
    }
  }

  private void noteLateness() {
    long late = lateness();
    long now = loop.nanos();
    scarceUntil = late > TICK ? now + SCARCITY : scarceUntil;
    processorsAreScarce = now < scarceUntil;
    stalled = stalledNanos();
    nextWake = now;
    loop.defer(planNextWake);
  }

  private void planNextWake() {
    // Under a backlog this thread is nearly always in a turn, so most pauses fall inside one.
    stalled = stalledNanos();
    long now = loop.nanos();
    nextWake = Math.max(now, Math.min(now + TICK, turns.timers.next()));
  }
}
