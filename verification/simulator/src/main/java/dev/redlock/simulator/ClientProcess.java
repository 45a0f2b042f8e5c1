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

/** One run of an application: the production client and links, on a virtual reactor. */
final class ClientProcess implements Environment {

  private static final long HOUR = 3_600_000 * MILLI;

  final Client client;
  final NodeGroup deployment;
  final List<Route> routes = new ArrayList<>();
  final List<Caller> callers = new ArrayList<>();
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

  ClientProcess(World world, int number) {
    Plan plan = world.plan;
    Dice dice = world.dice;
    this.world = world;
    name = "c" + number;
    monotonic = new Clock(world.agenda, dice.between(0, 5 * MILLI), world.clockRate());
    long error = plan.wrongClientClocks ? dice.pick(-1, 1) * HOUR : dice.anyScale(1500 * MILLI);
    wallOffset = World.EPOCH + world.now() + error;
    leaseTime = plan.lease / (plan.mixedSettings ? dice.pick(1, 1, 3) : 1);
    nodeTimeout = Math.min(leaseTime / 3, 500 * MILLI);
    long maxLeaseTime = plan.lease + (plan.mixedSettings && dice.oneIn(4) ? plan.lease / 4 : 0);
    deployment = new NodeGroup(maxLeaseTime, nodeTimeout, false);

    String id = name + "_".repeat(16 - name.length());
    channel = new String(World.KEYS.channel(id), ISO_8859_1);
    List<NodeLink> links = new ArrayList<>();
    client = new Client(this, links, new Owners("host", number, id), leaseTime, nodeTimeout);
    for (Node node : world.nodes) {
      NodeLink link =
          new NodeLink(this, deployment, links.size(), node.toString(), false, this::tell);
      links.add(link);
      routes.add(new Route(world, this, node, link));
    }
  }

  void start(long callersStartAt) {
    routes.forEach(Route::reconnect);
    for (int i = 0; i < world.plan.threads; i++) {
      Caller caller = new Caller(world, this);
      callers.add(caller);
      caller.start(Math.max(0, callersStartAt - world.now()));
    }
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
    world.promises.afterStep(this);
  }

  /** Runs a step after {@code delay}, or after the pause that it falls into. */
  void later(long delay, Runnable step) {
    world.agenda.after(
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
      // The real reactor sees only how late its next tick is.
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
    world.detail(() -> name + " finds that " + link.name() + " " + link.health().detail());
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
      world.agenda.at(Math.max(due, timersResumeAt), this::ring);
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
