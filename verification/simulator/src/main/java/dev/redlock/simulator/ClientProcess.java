package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.redlock.internal.node.NodeGroup;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Client;
import dev.redlock.internal.protocol.Environment;
import dev.redlock.internal.protocol.Owners;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** One run of an application: the production client and links, on virtual time. */
final class ClientProcess implements Environment {

  /** Times are in nanoseconds. */
  record Settings(
      String name, long leaseTime, long maxLeaseTime, long wallClockError, double clockRate) {}

  final Client client;
  final NodeGroup group;
  final List<NetworkPath> paths = new ArrayList<>();
  final String channel;
  final long leaseTime;
  final long nodeTimeout;

  private final World world;
  private final String name;
  private final Clock monotonic;
  private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();
  private long wallOffset;
  private long pausedUntil;
  private long timersResumeAt;
  private long stalled;
  private int timers;
  private boolean crashed;
  private boolean closed;

  ClientProcess(World world, Settings settings) {
    this.world = world;
    name = settings.name();
    monotonic = new Clock(world.timeline, world.dice.between(0, 5 * MILLI), settings.clockRate());
    wallOffset = World.EPOCH + world.now() + settings.wallClockError();
    leaseTime = settings.leaseTime();
    nodeTimeout = Math.min(leaseTime / 3, 500 * MILLI);
    group = new NodeGroup(settings.maxLeaseTime(), nodeTimeout, false);

    String id = idOf(name);
    channel = new String(World.KEYS.channel(id), ISO_8859_1);
    List<NodeLink> links = new ArrayList<>();
    boolean watched = world.setup.isWatched();
    for (Node node : world.nodes) {
      NodeLink link = new NodeLink(this, group, links.size(), node.toString(), watched, this::tell);
      links.add(link);
      paths.add(new NetworkPath(world, this, node, link));
    }
    client = new Client(this, links, new Owners("host", 1, id), leaseTime, nodeTimeout);
  }

  static String idOf(String name) {
    return name + "_".repeat(16 - name.length());
  }

  /** Runs one step of the protocol. Call it only while the process is not paused. */
  void step(Runnable step) {
    if (crashed) {
      return;
    }
    step.run();
    for (Runnable task = deferred.poll(); task != null; task = deferred.poll()) {
      task.run();
    }
    world.safety.afterStep(this);
  }

  /** Runs a step after {@code delay}, or after the pause that it falls into. */
  void later(long delay, Runnable step) {
    world.timeline.after(
        delay,
        () -> {
          if (world.now() < pausedUntil) {
            later(pausedUntil - world.now() + world.dice.between(0, World.JITTER), step);
          } else {
            step(step);
          }
        });
  }

  void pause(long span, boolean clockStops) {
    if (world.now() < pausedUntil) {
      return;
    }
    pausedUntil = world.now() + span;
    timersResumeAt = pausedUntil + world.dice.between(0, World.JITTER);
    if (clockStops) {
      monotonic.runAt(0, span);
    } else {
      // The real protocol loop sees only how late its next tick is.
      stalled += Math.max(0, span - world.dice.between(10 * MILLI, 60 * MILLI));
    }
  }

  void crash() {
    crashed = true;
  }

  /** Its callers still release what they hold. */
  void close() {
    closed = true;
    later(0, client::close);
  }

  void shiftWallClock(long by) {
    wallOffset += by;
  }

  long pausedUntil() {
    return pausedUntil;
  }

  boolean isCrashed() {
    return crashed;
  }

  boolean isRunning() {
    return !crashed && !closed;
  }

  boolean seesVotingQuorum() {
    return paths.stream().filter(path -> path.link.health().votes()).count() > paths.size() / 2;
  }

  int pendingTimers() {
    return timers;
  }

  @Override
  public long nanos() {
    return monotonic.read();
  }

  @Override
  public long wallMicros() {
    return (wallOffset + nanos()) / 1000;
  }

  @Override
  public long stalledNanos() {
    return stalled;
  }

  @Override
  public Timer schedule(long at, Runnable task) {
    Alarm alarm = new Alarm(at, task);
    timers++;
    alarm.set();
    return alarm;
  }

  @Override
  public void defer(Runnable task) {
    deferred.add(task);
  }

  @Override
  public long random(long bound) {
    return world.dice.between(0, bound - 1);
  }

  private void tell(NodeLink link) {
    world.detail(() ->
        "%s sees %s: %s (%s)"
            .formatted(
                name, link.name(), Describe.of(link.health().state()), link.health().detail()));
  }

  @Override
  public String toString() {
    return name;
  }

  private final class Alarm implements Timer {
    private final long at;
    private final Runnable task;
    private boolean over;

    Alarm(long at, Runnable task) {
      this.at = at;
      this.task = task;
    }

    void set() {
      long due = world.now() + Math.max(1, monotonic.timeUntil(at));
      world.timeline.at(Math.max(due, timersResumeAt), this::ring);
    }

    private void ring() {
      if (over) {
        return;
      }
      if (world.now() < timersResumeAt || nanos() < at) {
        set();
      } else {
        cancel();
        step(task);
      }
    }

    @Override
    public void cancel() {
      timers -= over ? 0 : 1;
      over = true;
    }
  }
}
