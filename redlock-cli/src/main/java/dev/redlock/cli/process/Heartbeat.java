package dev.redlock.cli.process;

import dev.redlock.Lease;
import java.util.concurrent.TimeUnit;

/**
 * Tells the guard the new deadline after each renewal. It has a thread of its own, so that
 * searching for processes or writing to a full pipe never looks like a pause.
 */
final class Heartbeat extends Thread implements AutoCloseable {
  private final Guard guard;
  private final Lease lease;
  private final long notice;
  private final long tick;
  private volatile long since;
  private Orders orders;
  private long lastBeat = System.nanoTime();
  private boolean closed;

  Heartbeat(Guard guard, Lease lease, long notice, long tick) {
    super("heartbeat");
    this.guard = guard;
    this.lease = lease;
    this.notice = notice;
    this.tick = tick;
    orders = ordersFor(0);
    setDaemon(true);
  }

  @Override
  public void run() {
    since = ProcStat.startTimeOfThisThread(); // It is started just before the command.
    try {
      while (beat()) {
        TimeUnit.NANOSECONDS.sleep(tick);
      }
    } catch (InterruptedException e) {
      // Without its heartbeat, the guard stops the command.
    }
  }

  synchronized void commandStarted(long pid) {
    orders = new Orders(pid, since, orders.termAt(), orders.grace());
    guard.send(orders);
  }

  /** Returns false once the command must stop, and from then on. */
  synchronized boolean beat() {
    Orders next = ordersFor(orders.pid());
    if (closed || !lease.isValid() || !guard.isOnDuty()) {
      closed = true;
      return false;
    }
    orders = next;
    lastBeat = System.nanoTime();
    guard.send(orders);
    // The guard itself may be stopped or starved.
    closed = orders.termAt() - lastBeat <= 0;
    return !closed;
  }

  /** The last orders. The nodes keep the keys for as long as these allow, even after a loss. */
  synchronized Orders orders() {
    return orders;
  }

  /** Whether this process was paused for long enough to cost it the lease. */
  synchronized boolean missedBeats() {
    return System.nanoTime() - lastBeat > notice;
  }

  @Override
  public synchronized void close() {
    closed = true;
  }

  private Orders ordersFor(long pid) {
    // The clock is read first, so that a pause between the two makes the time early and not late.
    long now = System.nanoTime();
    return new Orders(pid, since, now + lease.remaining().toNanos() - notice, notice * 2 / 3);
  }
}
