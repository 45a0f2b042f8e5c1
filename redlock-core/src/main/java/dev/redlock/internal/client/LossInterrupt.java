package dev.redlock.internal.client;

import org.jspecify.annotations.Nullable;

/** Interrupts one thread where a lease is lost while that thread is working under it. */
final class LossInterrupt {

  /** A thread has one flag for all the leases that it works under. Guards their watches too. */
  private static final class Flag {
    final Thread thread = Thread.currentThread();
    int bodies;
    int lostLeases;
    boolean raisedHere;
  }

  /** Set only while its thread is inside a body. */
  private static final ThreadLocal<Flag> FLAGS = ThreadLocal.withInitial(Flag::new);

  private volatile @Nullable Flag flag;
  private volatile boolean lost;
  private int depth;
  private boolean counted;

  /** Watches {@code lease} for the current thread. */
  static LossInterrupt on(DefaultLease lease) {
    LossInterrupt interrupt = new LossInterrupt();
    interrupt.enter();
    lease.onLoss(interrupt::fire);
    return interrupt;
  }

  void enter() {
    Flag own = FLAGS.get();
    synchronized (own) {
      flag = own;
      own.bodies++;
      depth++;
    }
    if (lost) {
      fire();
    }
  }

  /**
   * Takes back an interrupt for a loss, which would hit whatever the thread does next, unless that
   * is more work under a lost lease.
   */
  void leave() {
    Flag own = FLAGS.get();
    synchronized (own) {
      if (--depth == 0) {
        flag = null;
        own.lostLeases -= counted ? 1 : 0;
        counted = false;
      }
      if (own.lostLeases == 0 && own.raisedHere) {
        own.raisedHere = false;
        Thread.interrupted();
      }
      if (--own.bodies == 0) {
        FLAGS.remove();
      }
    }
  }

  private void fire() {
    lost = true;
    Flag own = flag;
    if (own == null) {
      return;
    }
    synchronized (own) {
      if (!own.equals(flag) || counted) {
        return;
      }
      counted = true;
      own.lostLeases++;
      if (!own.thread.isInterrupted()) {
        own.raisedHere = true;
        own.thread.interrupt();
      }
    }
  }
}
