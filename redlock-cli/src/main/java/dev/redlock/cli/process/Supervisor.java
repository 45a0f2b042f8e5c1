package dev.redlock.cli.process;

import dev.redlock.Lease;
import dev.redlock.LossReason;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Runs one command for as long as a lease covers it. It belongs to the thread that made it, which
 * signals interrupt from then on.
 */
public final class Supervisor implements AutoCloseable {
  private static final long LONGEST_TICK = TimeUnit.MILLISECONDS.toNanos(100);

  /** Background processes that end sooner than this get no message. */
  private static final long QUIET_WAIT = TimeUnit.SECONDS.toNanos(1);

  /** How a run ended. */
  public sealed interface Outcome {}

  /** The command ended under the lock, or a signal came before it began. */
  public record Ended(int exitCode) implements Outcome {}

  /** The command was stopped, except for the survivors, or was never started. */
  public record Stopped(Cause cause, List<ProcessHandle> survivors) implements Outcome {}

  /** Why a command was stopped. */
  public enum Cause {
    /** The lease was lost, or about to be. */
    LEASE_ENDING,
    /** This process was paused, so the guard acted. */
    PAUSED,
    /** Somebody killed the guard. */
    GUARD_DIED
  }

  private final String marker = ProcessSearch.newMarker();
  private final ProcessTree tree = new ProcessTree(marker);
  private final Guard guard;
  private final Signals signals;
  private final long notice;
  private final long tick;
  private final Consumer<String> warnings;
  private boolean launched;

  /**
   * Starts the guard, which gets ready while the caller acquires.
   *
   * @param notice how much validity is left at TERM; a third of it is left at KILL
   */
  public Supervisor(Duration notice, Consumer<String> warnings) throws IOException {
    this.notice = notice.toNanos();
    this.tick = Math.min(LONGEST_TICK, this.notice / 10);
    this.warnings = warnings;
    guard = new Guard(marker);
    signals = new Signals();
  }

  /** The exit code for the signal that interrupted the thread, as a shell would give it. */
  public int exitCodeOfSignal() {
    Signals.Caught signal = signals.poll();
    return 128 + (signal == null ? 0 : signal.number());
  }

  /** Waits until the guard is ready. Call it before acquiring, so that it costs no validity. */
  public void awaitGuard() throws IOException {
    guard.awaitReady();
  }

  /**
   * Runs the command, and returns when it no longer needs the lock.
   *
   * @param awaitLeftovers whether processes that it leaves behind keep the lock
   */
  public Outcome run(Launcher launcher, Lease lease, boolean awaitLeftovers) throws IOException {
    if (Thread.interrupted()) {
      return new Ended(exitCodeOfSignal());
    }
    try (Heartbeat heartbeat = new Heartbeat(guard, lease, notice, tick)) {
      if (!heartbeat.beat()) {
        return new Stopped(cause(heartbeat, lease), List.of());
      }
      heartbeat.start();
      launched = true;
      Process command = launcher.start(variables(lease));
      heartbeat.commandStarted(command.pid());
      tree.addRoot(command.toHandle());

      Watch watch = new Watch(command, awaitLeftovers);
      while (true) {
        tree.skipOlderThan(heartbeat.orders().since());
        watch.forwardSignals();
        // In this order: a command that the guard ended must not pass for one that ended itself.
        boolean over = watch.isOver();
        if (!heartbeat.beat()) {
          return new Stopped(cause(heartbeat, lease), stop(heartbeat.orders(), lease));
        } else if (over) {
          guard.dismiss();
          return new Ended(command.exitValue());
        }
        watch.sleep();
      }
    }
  }

  private Map<String, String> variables(Lease lease) {
    Map<String, String> variables = new HashMap<>();
    variables.put("REDLOCK_NAME", lease.names().getFirst());
    variables.put("REDLOCK_TOKEN", Long.toString(lease.token()));
    variables.put("REDLOCK_SLOT", lease.slot().isPresent() ? "" + lease.slot().getAsInt() : "");
    variables.put(marker, "1");
    return variables;
  }

  private Cause cause(Heartbeat heartbeat, Lease lease) {
    if (guard.hasDied() && lease.isValid()) {
      return Cause.GUARD_DIED;
    }
    return heartbeat.missedBeats() ? Cause.PAUSED : Cause.LEASE_ENDING;
  }

  /** The guard sends TERM, so that the command gets one. KILL comes from both. */
  private List<ProcessHandle> stop(Orders last, Lease lease) {
    // Another owner may be at work already, so there is no time for a grace.
    boolean takenOver = lease.lossReason().orElse(null) == LossReason.TAKEN_OVER;
    Orders orders =
        takenOver ? new Orders(last.pid(), last.since(), System.nanoTime(), 0) : last.stopSoon();
    guard.send(orders);
    long killAt = orders.termAt() + orders.grace();
    if (guard.hasDied()) {
      tree.awaitSearch(orders.termAt() - System.nanoTime());
      tree.terminateBy(killAt);
    } else {
      tree.awaitEnd(killAt);
    }
    return tree.kill();
  }

  @Override
  public void close() {
    Thread.interrupted(); // A late signal has nobody left to go to.
    if (!launched) {
      guard.dismiss();
    }
    guard.close();
    signals.close();
  }

  /** Follows a command, and then what it left, to the end. */
  private final class Watch {
    private final Process command;
    private final boolean awaitLeftovers;
    private boolean askedToEnd;
    private boolean terminateLeftovers;
    private boolean mentionedLeftovers;
    private boolean ended;

    /** A search must begin after this time to show what the command has left. */
    private long endedAt;

    Watch(Process command, boolean awaitLeftovers) {
      this.command = command;
      this.awaitLeftovers = awaitLeftovers;
    }

    void forwardSignals() throws IOException {
      for (Signals.Caught signal = signals.poll(); signal != null; signal = signals.poll()) {
        tree.awaitSearch(tick); // The signal may orphan processes that are not known yet.
        signals.forward(signal, command);
        askedToEnd |= signal.asksToEnd();
        terminateLeftovers |= signal.asksToEnd();
      }
    }

    boolean isOver() {
      if (command.isAlive()) {
        return false;
      }
      if (!awaitLeftovers && !askedToEnd) {
        return true;
      }
      if (!ended) {
        ended = true;
        endedAt = System.nanoTime();
        tree.requestSearch();
      }
      if (tree.hasSearchedSince(endedAt) && !tree.isEmptySince(endedAt) && !tree.hasLiveMember()) {
        tree.awaitSearch(tick);
      }
      if (!tree.awaitSearchSince(endedAt, tick)) {
        return false;
      } else if (tree.isEmptySince(endedAt)) {
        return true;
      }
      // A shell dies of TERM without passing it on, and the job that it was waiting for runs on.
      if (terminateLeftovers) {
        terminateLeftovers = false;
        tree.terminate();
      }
      if (!mentionedLeftovers && System.nanoTime() - endedAt > QUIET_WAIT) {
        mentionedLeftovers = true;
        warnings.accept(
            "the command has ended, but keeps the lock until the processes that it left have: "
                + tree.members()
                + (askedToEnd ? "" : ". With -o they run on without it."));
      }
      return false;
    }

    void sleep() {
      try {
        if (command.isAlive()) {
          command.waitFor(tick, TimeUnit.NANOSECONDS);
        } else {
          TimeUnit.NANOSECONDS.sleep(tick);
        }
      } catch (InterruptedException signalled) {
        // The next round forwards it.
      }
    }
  }
}
