package dev.redlock.internal.node;

import dev.redlock.NodeStatus;
import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Environment;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Node;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.internal.protocol.Round;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.Response;
import dev.redlock.internal.script.ServerError;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One node across its connections: it batches what is queued, counts only checked votes, and bounds
 * how long and how much may wait. A node that is dead or silent fails calls at once, so it costs no
 * latency. Only releases outlive a connection.
 */
public final class NodeLink implements Node {

  private static final int MAX_BATCH_KEYS = 256;
  private static final int MAX_IN_FLIGHT = 4;
  private static final int MAX_QUEUED = 1 << 18;
  private static final int FAR_BEHIND = 4096;
  private static final long HEARTBEAT = 1000 * Times.MILLI;

  /** Long enough for releases to follow their grants on a connection that was only stalled. */
  private static final long MIN_SILENCE_BEFORE_REPLACING = 2000 * Times.MILLI;

  private static final Reply WITHDRAWN =
      new Reply.Failed(new Health(State.VOTING, "was no longer needed"));

  private record Sent(List<Round> rounds, long at, long stalledAt) {}

  private final Environment environment;
  private final NodeGroup group;
  private final int index;
  private final String name;
  private final boolean watched;
  private @Nullable Endorsement endorsement;
  private final Consumer<NodeLink> onChange;
  private final NodeCheck check;
  private final Pacing pacing = new Pacing();
  private final ArrayDeque<Round> queue = new ArrayDeque<>();
  private final ArrayDeque<Sent> inFlight = new ArrayDeque<>();
  private final Runnable pump = this::pump;

  private volatile Health health = new Health(State.UNREACHABLE, "has not answered yet");
  private boolean heard;
  private @Nullable Wire wire;
  private String runId = "";
  private boolean hasScript;
  private boolean silent;
  private boolean pumpDue;
  private long heartbeatAt;

  /** Until when calls wait for the connection that replaces one which broke. */
  private long reconnectBy = Times.FOREVER;

  private long alarmAt = Times.FOREVER;
  private Environment.@Nullable Timer alarm;

  /** {@code onChange} runs when the node is first heard of, and when its condition changes. */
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
    this.watched = watched;
    this.onChange = onChange;
    this.check = new NodeCheck(group);
  }

  /** The node's address, without credentials. */
  public String name() {
    return name;
  }

  /** Any thread may ask. */
  @Override
  public Health health() {
    return health;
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
    return silent
        || (wire == null && reconnectBy == Times.FOREVER)
        || (queue.isEmpty() && inFlight.isEmpty());
  }

  @Override
  public void send(Round round) {
    if (queue.size() >= MAX_QUEUED) {
      fail(round, new Health(State.FAILING, "has " + MAX_QUEUED + " calls queued already"));
      return;
    }
    boolean away = silent || (wire == null && reconnectBy == Times.FOREVER);
    if (away || (round.op().isVote() && barsVotes())) {
      fail(round, health);
      if (!(round.op() instanceof Op.Release)) {
        return;
      }
    }
    queue.add(round);
    pumpSoon();
  }

  /** A connection is ready. {@code serverRunId} tells one server under two addresses. */
  public void connected(Wire connection, String serverRunId) {
    String twin = group.claimVote(serverRunId, name);
    if (twin != null) {
      connection.close();
      unreachable(
          new Health(
              State.DUPLICATE,
              "is the same server as " + twin + ", and a server has one vote; list each once"));
      return;
    }
    wire = connection;
    runId = serverRunId;
    hasScript = false;
    reconnectBy = Times.FOREVER;
    heartbeatAt = 0;
    pumpSoon();
  }

  /** The watchers have named the server at the other end of {@code connection}. */
  public void endorsed(Wire connection, Endorsement word) {
    if (connection.equals(wire)) {
      endorsement = word;
    }
  }

  /** No connection could be made. */
  public void unreachable(Health cause) {
    reconnectBy = Times.FOREVER;
    become(cause);
    failQueued();
  }

  /** A connection ended. What was in flight is unknown, and only its releases are sent again. */
  public void disconnected(Wire connection, Health cause) {
    if (!connection.equals(wire)) {
      return;
    }
    wire = null;
    group.dropVote(runId);
    for (Sent sent = inFlight.pollLast(); sent != null; sent = inFlight.pollLast()) {
      for (int i = sent.rounds().size() - 1; i >= 0; i--) {
        Round round = sent.rounds().get(i);
        fail(round, cause);
        if (round.op() instanceof Op.Release) {
          queue.addFirst(round);
        }
      }
    }
    if (health.votes()) {
      reconnectBy = environment.nanos() + group.nodeTimeout();
      setAlarm(reconnectBy);
    } else {
      unreachable(silent || health.state() == State.REPLICA ? health : cause);
    }
    silent = false;
  }

  /** The response to the oldest batch in flight. */
  public void received(Wire connection, Response response) {
    if (!connection.equals(wire)) {
      return;
    }
    Sent sent = inFlight.remove();
    long now = environment.nanos();
    pumpSoon();
    if (silent) {
      // It counts again once it answers in time, or a slow node would come and go with each reply.
      silent = age(sent, now) >= group.nodeTimeout();
      heartbeatAt = 0;
    }
    if (response instanceof Response.Report report) {
      pacing.answered(now - sent.at());
      accept(sent, report, now);
    } else if (response instanceof Response.Rejected rejected) {
      reject(sent, rejected.error());
    }
  }

  private void accept(Sent sent, Response.Report report, long now) {
    group.sawRestartWait(report.restartWaitMillis());
    check.timed(report, sent.at(), now);
    Response.Observed observed = report.observed();
    if (observed != null && !silent) {
      become(check.judge(report, observed, now));
      heartbeatAt = Math.min(heartbeatAt, check.nextChange(report, now));
    } else if (check.discounts(now) && !silent) {
      become(check.jumped());
    }
    boolean endorsed =
        !watched || (endorsement != null && now - endorsement.askedAt() < Endorsement.LIFETIME);
    boolean counts = observed != null && health.votes() && endorsed;
    for (int i = 0; i < sent.rounds().size(); i++) {
      Round round = sent.rounds().get(i);
      Reply reply = report.replies().get(i);
      boolean stands = counts || !round.op().isVote() || reply instanceof Reply.Revoked;
      round.answer(index, stands ? reply : new Reply.Failed(health));
    }
    if (health.state() == State.REPLICA && inFlight.isEmpty() && queue.isEmpty()) {
      // The address, or its Sentinels, may lead to the new primary by now.
      replaceConnection();
    }
  }

  private void reject(Sent sent, ServerError error) {
    if (!error.lacksScript()) {
      become(error.health());
      sent.rounds().forEach(round -> fail(round, health));
      return;
    }
    // The batch did not run. Later ones may have, so nothing of an owner that let go is repeated.
    hasScript = false;
    heartbeatAt = 0;
    for (int i = sent.rounds().size() - 1; i >= 0; i--) {
      Round round = sent.rounds().get(i);
      if (round.isAbandoned()) {
        fail(round, health);
      } else if (round.op() instanceof Op.Release || round.isPending(index)) {
        queue.addFirst(round);
      }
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
    if (connection == null) {
      return;
    }
    long now = environment.nanos();
    while (true) {
      boolean probe = inFlight.isEmpty() && now >= heartbeatAt;
      if (!(probe || (!queue.isEmpty() && maySend(now)))) {
        break;
      }
      sendBatch(connection, probe, now);
    }
    Sent oldest = inFlight.peek();
    setAlarm(oldest == null ? heartbeatAt : now + patience() - age(oldest, now));
  }

  private boolean maySend(long now) {
    if (inFlight.isEmpty() || silent) {
      return true;
    }
    if (inFlight.size() >= MAX_IN_FLIGHT) {
      return false;
    }
    long from = queue.size() >= MAX_BATCH_KEYS ? 0 : pacing.nextSend(inFlight.getLast().at());
    if (now < from) {
      setAlarm(from);
    }
    return now >= from;
  }

  private void sendBatch(Wire connection, boolean probe, long now) {
    List<Round> rounds = new ArrayList<>(Math.min(queue.size(), MAX_BATCH_KEYS));
    List<Op> ops = new ArrayList<>(Math.min(queue.size(), MAX_BATCH_KEYS));
    boolean checked = probe;
    for (int keys = 0; keys < MAX_BATCH_KEYS && !queue.isEmpty(); ) {
      Round round = queue.remove();
      Op op = round.op();
      if (isNeedless(round)) {
        round.answer(index, WITHDRAWN);
        continue;
      }
      if (op.isVote() && barsVotes()) {
        fail(round, health);
        continue;
      }
      round.leavesFor(index);
      rounds.add(round);
      ops.add(op);
      keys += op.spec().names().size();
      checked |= op.isVote();
    }
    if (ops.isEmpty() && !probe) {
      return;
    }
    String adopt = check.takeIdentityToAdopt();
    checked |= !adopt.isEmpty();
    if (checked) {
      heartbeatAt = now + HEARTBEAT;
    }
    long told = group.adminOnly() || check.discounts(now) ? 0 : group.restartWaitMillis();
    inFlight.add(new Sent(rounds, now, environment.stalledNanos()));
    connection.send(new Batch(ops, told, adopt, checked, !hasScript));
    hasScript = true;
  }

  private boolean isNeedless(Round round) {
    if (round.isAbandoned()) {
      return !(round.op() instanceof Op.Grant grant && grant.position().queued());
    }
    // A node that is far behind catches up by skipping what the others have already renewed.
    return queue.size() > FAR_BEHIND && round.isDecided() && round.op() instanceof Op.Renew;
  }

  private void setAlarm(long at) {
    if (at < alarmAt) {
      if (alarm != null) {
        alarm.cancel();
      }
      alarmAt = at;
      alarm = environment.schedule(at, this::onAlarm);
    }
  }

  private void onAlarm() {
    alarmAt = Times.FOREVER;
    alarm = null;
    long now = environment.nanos();
    Sent oldest = inFlight.peek();
    if (now >= reconnectBy) {
      unreachable(new Health(State.UNREACHABLE, "lost its connection, and has no new one yet"));
    } else if (oldest != null && age(oldest, now) >= patience()) {
      if (silent) {
        replaceConnection();
      } else {
        fallSilent();
      }
    }
    setAlarm(reconnectBy);
    pumpSoon();
  }

  private void fallSilent() {
    silent = true;
    long millis = group.nodeTimeout() / Times.MILLI;
    become(new Health(State.UNREACHABLE, "did not answer within " + millis + " ms"));
    inFlight.forEach(sent -> sent.rounds().forEach(round -> fail(round, health)));
    failQueued();
  }

  private void replaceConnection() {
    Wire connection = wire;
    if (connection != null) {
      connection.close();
      disconnected(connection, health);
    }
  }

  private long patience() {
    long timeout = group.nodeTimeout();
    return silent ? Math.max(4 * timeout, MIN_SILENCE_BEFORE_REPLACING) : timeout;
  }

  /** A pause of this process is not the node's fault: its reply may be waiting to be read. */
  private long age(Sent sent, long now) {
    return now - sent.at() - (environment.stalledNanos() - sent.stalledAt());
  }

  private boolean barsVotes() {
    return health.state() == State.CLOCK_JUMPED || health.state() == State.REPLICA;
  }

  private void failQueued() {
    queue.forEach(round -> fail(round, health));
    queue.removeIf(round -> !(round.op() instanceof Op.Release));
  }

  private void fail(Round round, Health cause) {
    if (round.isPending(index)) {
      environment.defer(() -> round.answer(index, new Reply.Failed(cause)));
    }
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
