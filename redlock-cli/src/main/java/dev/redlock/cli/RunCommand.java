package dev.redlock.cli;

import dev.redlock.ConfigurationException;
import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.LockTimeoutException;
import dev.redlock.LossReason;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.RedlockBuilder;
import dev.redlock.RedlockException;
import dev.redlock.cli.process.Launcher;
import dev.redlock.cli.process.Supervisor;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code redlock run}. */
@Command(
    description = "Run a command under a lock: flock for a fleet.",
    customSynopsis = {
      "redlock run [OPTIONS] NAME -- COMMAND [ARGUMENT...]",
      "       redlock run [OPTIONS] NAME -c STRING"
    },
    footer = {
      "  redlock run -w 600 migrate -- ./migrate.sh",
      "  redlock run -n -E 0 --at-least 5m nightly-report -- ./report.sh",
      "  redlock run --permits 3 encoders -c 'ffmpeg -i in.mov out.mp4'",
      "",
      "The command gets REDLOCK_NAME, REDLOCK_TOKEN and REDLOCK_SLOT. If the lock cannot be kept,",
      "all its processes get TERM and then KILL before validity ends.",
      "",
      "Exit codes: the command's own; 1 busy; 64 usage; 69 no quorum; 70 redlock failed; 75 lock",
      "lost; 126 cannot execute; 127 not found."
    })
final class RunCommand implements Callable<Integer> {
  /** How long a run that has just started tries to reach a quorum. */
  private static final Duration FIRST_CONTACT = Duration.ofSeconds(3);

  private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

  @Option(
      names = {"-n", "--nonblock", "--nb"},
      description = "Fail at once if the lock is busy.")
  private boolean nonblock;

  @Option(
      names = {"-w", "--wait", "--timeout"},
      paramLabel = "SECONDS",
      converter = Times.Seconds.class,
      description = "Fail if it is still busy after this long. By default there is no limit.")
  private @Nullable Duration wait;

  @Option(
      names = {"-E", "--conflict-exit-code"},
      paramLabel = "CODE",
      description = "The exit code for busy; 1 by default. With 0, busy is silent.")
  private int busyCode = ExitCode.FAILED;

  @Option(
      names = {"-x", "-e", "--exclusive"},
      description = "Hold the lock alone. This is the default.")
  private boolean exclusive;

  @Option(
      names = {"-s", "--shared"},
      description = "Hold it beside other -s holders.")
  private boolean shared;

  @Option(names = "--permits", paramLabel = "K", description = "Hold one of K permits.")
  private @Nullable Integer permits;

  @Option(
      names = "--at-most",
      paramLabel = "TIME",
      converter = Times.Seconds.class,
      description = "Stop the command in time for the lock to be free after this long.")
  private @Nullable Duration atMost;

  @Option(
      names = "--at-least",
      paramLabel = "TIME",
      converter = Times.Seconds.class,
      description = "Keep the lock taken this long, even if the command ends sooner.")
  private @Nullable Duration atLeast;

  @Option(
      names = {"-o", "--close"},
      description = "Release when the command ends, and let what it left running carry on.")
  private boolean releaseAtExit;

  @Option(names = "--verbose", description = "Say when the lock is acquired and released.")
  private boolean verbose;

  @Mixin private Operands operands = new Operands();
  @Mixin private Settings settings = new Settings();

  private final long startedAt = System.nanoTime();

  @Override
  public Integer call() throws IOException {
    checkOptions();
    String name = operands.name();
    Launcher launcher = operands.launcher();
    RedlockBuilder builder = settings.builder();
    try (Supervisor supervisor = new Supervisor(notice(), Terminal::tell)) {
      try (Redlock redlock = builder.build()) {
        DistributedLock lock = lock(redlock, name);
        supervisor.awaitGuard();
        return runUnder(acquire(lock), supervisor, launcher);
      } catch (LockTimeoutException busy) {
        if (busyCode != ExitCode.OK || verbose) {
          Terminal.tell(String.valueOf(busy.getMessage()));
        }
        return busyCode;
      } catch (InterruptedException signalled) {
        return supervisor.exitCodeOfSignal();
      } catch (RedlockException e) {
        if (Thread.interrupted()) {
          return supervisor.exitCodeOfSignal();
        }
        throw e;
      }
    }
  }

  private void checkOptions() {
    if (Collections.frequency(List.of(exclusive, shared, permits != null), true) > 1) {
      throw new IllegalArgumentException("give only one of -x, -s and --permits");
    } else if (busyCode < 0 || busyCode > 255) {
      throw new IllegalArgumentException("-E takes a code from 0 to 255, not " + busyCode);
    }
  }

  /**
   * How much validity is left when TERM goes out. Renewal starts with two thirds of the lease left,
   * so it has a third in which to succeed. A short {@code --at-most} keeps most of its time.
   */
  private Duration notice() {
    Duration notice = settings.leaseTime().dividedBy(3);
    return atMost == null ? notice : Collections.min(List.of(notice, atMost.dividedBy(5)));
  }

  private DistributedLock lock(Redlock redlock, String name) {
    DistributedLock lock;
    if (permits != null) {
      lock = redlock.semaphore(name, permits);
    } else {
      lock = shared ? redlock.readWriteLock(name).readLock() : redlock.lock(name);
    }
    lock = atMost == null ? lock : lock.holdAtMost(atMost);
    return atLeast == null ? lock : lock.holdAtLeast(atLeast);
  }

  private Lease acquire(DistributedLock lock) throws InterruptedException {
    try {
      if (nonblock) {
        return acquireWithin(Duration.ZERO, lock);
      } else if (wait != null) {
        return acquireWithin(wait, lock);
      }
      // With a mistyped node list, cron jobs would otherwise pile up in silence.
      Optional<Lease> lease = lock.tryAcquire(FIRST_CONTACT);
      return lease.isPresent() ? lease.get() : lock.acquire();
    } catch (ConfigurationException otherPermits) {
      throw new IllegalArgumentException(otherPermits.getMessage(), otherPermits);
    }
  }

  /**
   * A JVM that starts on a busy host can miss the nodes' first answers. That says nothing about the
   * lock, so a short wait does not end there.
   */
  private static Lease acquireWithin(Duration wait, DistributedLock lock)
      throws InterruptedException {
    long start = System.nanoTime();
    for (Duration left = wait; ; left = Duration.ZERO) {
      boolean lastTry = since(start).compareTo(FIRST_CONTACT) > 0;
      try {
        return lock.acquire(left);
      } catch (QuorumUnavailableException e) {
        if (lastTry || wait.compareTo(FIRST_CONTACT) > 0) {
          throw e;
        }
        Thread.sleep(RETRY_PAUSE);
      }
    }
  }

  private int runUnder(Lease lease, Supervisor supervisor, Launcher launcher) throws IOException {
    long acquiredAt = System.nanoTime();
    if (verbose) {
      Terminal.tell(
          "acquired after " + Times.format(since(startedAt)) + ", token " + lease.token());
    }
    Supervisor.Outcome outcome = supervisor.run(launcher, lease, !releaseAtExit);
    if (outcome instanceof Supervisor.Ended(int exitCode)) {
      lease.release();
      if (verbose) {
        Terminal.tell("released after " + Times.format(since(acquiredAt)));
      }
      ClassData.archiveInBackground();
      return exitCode;
    }

    Supervisor.Stopped stopped = (Supervisor.Stopped) outcome;
    String why = why(stopped.cause(), lease, since(acquiredAt));
    if (stopped.survivors().isEmpty()) {
      lease.release();
      Terminal.tell("stopped the command, because " + why);
    } else {
      Terminal.tell(why + ", but these processes could not be stopped: " + stopped.survivors());
    }
    return ExitCode.LOST;
  }

  private String why(Supervisor.Cause cause, Lease lease, Duration held) {
    LossReason reason = lease.lossReason().orElse(null);
    if (reason == LossReason.REVOKED) {
      return "the lock was revoked";
    } else if (reason == LossReason.TAKEN_OVER) {
      return "another owner has taken the lock";
    } else if (cause == Supervisor.Cause.GUARD_DIED) {
      return "its guard process was killed";
    } else if (cause == Supervisor.Cause.PAUSED || reason == LossReason.PROCESS_PAUSED) {
      return "redlock was paused and could not renew the lock";
    } else if (atMost != null && held.plus(notice().multipliedBy(2)).compareTo(atMost) > 0) {
      return "it reached --at-most " + Times.format(atMost);
    }
    return "no quorum renewed the lock in time";
  }

  private static Duration since(long nanoTime) {
    return Duration.ofNanos(System.nanoTime() - nanoTime);
  }
}
