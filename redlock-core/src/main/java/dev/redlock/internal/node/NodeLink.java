package dev.redlock.internal.node;

import dev.redlock.NodeStatus;
import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Environment;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Node;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Round;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.script.Response;
import dev.redlock.internal.script.ServerError;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One node across its connections. It moves between the {@link LinkState}s, and shows health. */
public final class NodeLink implements Node {
  private static final long POSTPONEMENT = 50 * Times.MILLI;

  private final Environment environment;
  private final NodeGroup group;
  private final int index;
  private final String name;
  private final NodeCheck check;
  private final Batcher batcher;
  private final Alarm alarm;
  private final Runnable pump = this::pump;
  private Consumer<NodeLink> onChange;

  private volatile Health health = new Health(State.UNREACHABLE, "has not answered yet");
  private boolean heard;
  private LinkState state = LinkState.DOWN;
  private long stateEndsAt = Times.FOREVER;
  private @Nullable Wire wire;
  private String serverId = "";
  private boolean hasScript;
  private boolean pumpDue;

  /**
   * Makes a link that is down.
   *
   * @param watched whether votes count only under a recent {@link Endorsement}
   * @param onChange runs when the node is first heard of, and when its state changes
   */
  public NodeLink(
      Environment environment,
      NodeGroup group,
      int index,
      String name,
      boolean watched,
      Consumer<NodeLink> onChange) {
    this.environment = environment;
    this.group = group;
    this.index = index;
    this.name = name;
    this.onChange = onChange;
    this.check = new NodeCheck(group, watched);
    this.batcher = new Batcher(environment, index);
    this.alarm = new Alarm(environment, this::onAlarm);
  }

  /** The node's address, without credentials. */
  public String name() {
    return name;
  }

  @Override
  public Health health() {
    return health;
  }

  @Override
  public long roundTrip() {
    return batcher.roundTrip();
  }

  @Override
  public long clockOffsetMicros() {
    return check.clock().offsetMicros();
  }

  @Override
  public void onChange(Runnable listener) {
    onChange = onChange.andThen(link -> listener.run());
  }

  /** This node with the given health, as the API shows it. */
  public NodeStatus status(Health shown) {
    return new NodeStatus(name, shown.state(), shown.detail());
  }

  /** Whether the first attempt to reach the node has ended, either way. */
  public boolean isHeard() {
    return heard;
  }

  /** Whether the node has answered everything that it is going to. */
  public boolean isDrained() {
    return !state.takesCalls || !(batcher.hasQueued() || batcher.hasInFlight());
  }

  /** Starts or stops ending the node's restart wait. It stops by itself once the node votes. */
  public void skipRestartWait(boolean skip) {
    check.skipRestartWait(skip ? environment.nanos() : Times.FOREVER);
    pumpSoon();
  }

  /** Whether {@link #skipRestartWait} has yet to take effect. */
  public boolean isSkipping() {
    return check.isSkipping();
  }

  @Override
  public void send(Round round) {
    if (!state.takesCalls) {
      batcher.fail(round, health);
    }
    if (state.takesCalls ? batcher.mayLeave(round, health) : round.op() instanceof Op.Release) {
      batcher.add(round, state.takesCalls);
      pumpSoon();
    }
  }

  /** A connection is ready. {@code server} is the same for one server under two addresses. */
  public void connected(Wire connection, String server) {
    Health duplicate = group.claimVote(server, name);
    if (duplicate != null) {
      connection.close();
      unreachable(duplicate);
      return;
    }
    wire = connection;
    serverId = server;
    hasScript = false;
    check.connectedTo(server);
    enter(LinkState.ANSWERING, Times.FOREVER);
  }

  /** The watchers have named the server at the other end of {@code connection}. */
  public void endorsed(Wire connection, Endorsement word) {
    if (connection.equals(wire)) {
      check.endorsed(word, environment.nanos());
      pumpSoon();
    }
  }

  /** No connection could be made. */
  public void unreachable(Health cause) {
    turnCallsAway(LinkState.DOWN, Times.FOREVER, cause);
  }

  /** A connection ended. What was in flight is unknown, and only its exits are sent again. */
  public void disconnected(Wire connection, Health cause) {
    if (connection.equals(wire)) {
      wire = null;
      group.dropVote(serverId);
      batcher.abandonInFlight(cause);
      if (health.votes()) {
        enter(LinkState.RECONNECTING, environment.nanos() + group.nodeTimeout());
      } else {
        unreachable(state == LinkState.SILENT || health.state() == State.REPLICA ? health : cause);
      }
    }
  }

  /** The response to the oldest batch in flight. */
  public void received(Wire connection, Response response) {
    if (!connection.equals(wire)) {
      return;
    }
    long now = environment.nanos();
    if (state == LinkState.SILENT) {
      check.checkNow();
      // It counts again only once it answers in time, or a slow node would come and go.
      state = batcher.longestWait(now) < group.nodeTimeout() ? LinkState.ANSWERING : state;
    }
    Batcher.Sent sent = batcher.answered(now);
    pumpSoon();
    if (response instanceof Response.Report report) {
      accept(sent, report, now);
    } else if (response instanceof Response.Rejected rejected) {
      reject(sent, rejected.error(), now);
    }
  }

  private void accept(Batcher.Sent sent, Response.Report report, long now) {
    Health judged = check.judge(report, sent.at(), now);
    if (judged != null && state == LinkState.ANSWERING) {
      become(judged);
    }
    for (int i = 0; i < sent.rounds().size(); i++) {
      check.deliver(sent.rounds().get(i), index, report.replies().get(i), health);
    }
    batcher.repeatUnwrittenReleases(sent, report);
    if (health.state() == State.REPLICA && isDrained()) {
      replaceConnection(); // The address, or its Sentinels, may lead to the new primary by now.
    }
  }

  private void reject(Batcher.Sent sent, ServerError error, long now) {
    if (error.lacksScript()) {
      hasScript = false;
      check.checkNow();
      batcher.repeat(sent);
    } else if (error.isSlotElsewhere() || error.passesSoon()) {
      batcher.failAndRepeatExits(sent, error.health());
      turnCallsAway(LinkState.POSTPONED, now + POSTPONEMENT, error.health());
      if (error.isSlotElsewhere()) {
        replaceConnection();
      }
    } else {
      become(error.health());
      sent.rounds().forEach(round -> batcher.fail(round, health));
    }
  }

  private void pumpSoon() {
    if (!pumpDue) {
      pumpDue = true;
      environment.gather(pump);
    }
  }

  /** Runs at the end of a step, so that a release and the grant after it share a batch. */
  private void pump() {
    pumpDue = false;
    Wire connection = wire;
    if (connection == null || state == LinkState.POSTPONED) {
      return;
    }
    long now = environment.nanos();
    while (true) {
      boolean probe = !batcher.hasInFlight() && now >= check.checkAt();
      long sendAt = state == LinkState.SILENT ? 0 : batcher.nextSend();
      if (!probe && (!batcher.hasQueued() || now < sendAt)) {
        alarm.ringBy(batcher.hasQueued() ? sendAt : Times.FOREVER);
        break;
      }
      List<Round> rounds = batcher.take(health);
      if (probe || !rounds.isEmpty()) {
        batcher.sent(rounds, now);
        connection.send(check.batchOf(rounds, probe, !hasScript, now));
        hasScript = true;
      }
    }
    long silentAt = now + state.patience(group.nodeTimeout()) - batcher.longestWait(now);
    alarm.ringBy(batcher.hasInFlight() ? silentAt : check.checkAt());
  }

  private void onAlarm() {
    long now = environment.nanos();
    boolean overdue = batcher.longestWait(now) >= state.patience(group.nodeTimeout());
    if (now >= stateEndsAt && state == LinkState.POSTPONED) {
      check.checkNow();
      enter(LinkState.ANSWERING, Times.FOREVER);
    } else if (now >= stateEndsAt) {
      unreachable(new Health(State.UNREACHABLE, "lost its connection, and has no new one yet"));
    } else if (overdue && state == LinkState.SILENT) {
      replaceConnection();
    } else if (overdue) {
      String detail = "did not answer within " + group.nodeTimeout() / Times.MILLI + " ms";
      turnCallsAway(LinkState.SILENT, Times.FOREVER, new Health(State.UNREACHABLE, detail));
      batcher.failInFlight(health);
    }
    alarm.ringBy(stateEndsAt);
    pumpSoon();
  }

  private void replaceConnection() {
    Wire connection = wire;
    if (connection != null) {
      connection.close();
      disconnected(connection, health);
    }
  }

  private void turnCallsAway(LinkState next, long until, Health cause) {
    enter(next, until);
    become(cause);
    batcher.failQueued(cause);
  }

  private void enter(LinkState next, long until) {
    state = next;
    stateEndsAt = until;
    alarm.ringBy(until);
    pumpSoon();
  }

  private void become(Health next) {
    boolean changed = !heard || next.state() != health.state();
    heard = true;
    health = next;
    if (changed) {
      onChange.accept(this);
    }
  }
}
