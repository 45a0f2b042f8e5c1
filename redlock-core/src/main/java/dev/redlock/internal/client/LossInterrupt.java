package dev.redlock.internal.client;

/** Interrupts the thread that made it when it is run, unless the thread has left by then. */
final class LossInterrupt implements Runnable {

  /** A thread has one flag for all the leases that it works under. It also guards the fields. */
  private static final class Flag {
    final Thread thread = Thread.currentThread();
    int bodies;
    int lostLeases;
    boolean raisedHere;
  }

  /** Set only while its thread is inside a body. */
  private static final ThreadLocal<Flag> FLAGS = ThreadLocal.withInitial(Flag::new);

  private final Flag flag = FLAGS.get();
  private boolean left;
  private boolean lost;

  LossInterrupt() {
    flag.bodies++;
  }

  /** Watches {@code lease} for the current thread. */
  static LossInterrupt on(DefaultLease lease) {
    LossInterrupt interrupt = new LossInterrupt();
    lease.onLoss(interrupt);
    return interrupt;
  }

  /**
   * Takes back an interrupt for a loss, which would hit whatever the thread does next. It stays if
   * the thread goes on to work under another lost lease.
   */
  void leave() {
    synchronized (flag) {
      left = true;
      flag.lostLeases -= lost ? 1 : 0;
      if (flag.lostLeases == 0 && flag.raisedHere) {
        flag.raisedHere = false;
        Thread.interrupted();
      }
    }
    if (--flag.bodies == 0) {
      FLAGS.remove();
    }
  }

  @Override
  public void run() {
    synchronized (flag) {
      if (left || lost) {
        return;
      }
      lost = true;
      flag.lostLeases++;
      if (!flag.thread.isInterrupted()) {
        flag.raisedHere = true;
        flag.thread.interrupt();
      }
    }
  }
}
