package dev.redlock.internal.client;

import dev.redlock.Diagnosis;
import dev.redlock.ForeignHolderException;
import dev.redlock.LockStatus;
import dev.redlock.NodeStatus;
import dev.redlock.RedlockAdmin;
import dev.redlock.internal.Settings;
import dev.redlock.internal.Text;
import dev.redlock.internal.diagnostics.Doctor;
import dev.redlock.internal.node.NodeLink;
import dev.redlock.internal.protocol.Health;
import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.internal.protocol.Round;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.transport.LockNames;
import dev.redlock.internal.transport.NodeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Inspection and repair. */
public class DefaultAdmin implements RedlockAdmin {

  private static final int NAMES_AT_ONCE = 256;
  private static final long SKIP_PATIENCE = 10_000 * Times.MILLI;

  final Engine engine;

  /** Connects. */
  public DefaultAdmin(Settings settings) {
    this.engine = Startup.connect(settings);
  }

  @Override
  public List<NodeStatus> nodes() {
    return engine.nodes();
  }

  @Override
  public LockStatus inspect(String name) {
    return inspection(List.of(Arguments.name(name))).getFirst().status();
  }

  @Override
  public List<LockStatus> inspectAll() {
    List<String> names = List.copyOf(scan());
    List<LockStatus> held = new ArrayList<>();
    for (int from = 0; from < names.size(); from += NAMES_AT_ONCE) {
      for (LockInspection inspection :
          inspection(names.subList(from, Math.min(names.size(), from + NAMES_AT_ONCE)))) {
        // Without a prefix, other strings are the application's data rather than locks.
        if (engine.settings.keyPrefix().isEmpty()
            ? !inspection.ownHolders().isEmpty()
            : !inspection.isEmpty()) {
          held.add(inspection.status());
        }
      }
    }
    return List.copyOf(held);
  }

  @Override
  public List<LockStatus.Holder> revoke(String name) {
    LockInspection inspection = inspection(List.of(Arguments.name(name))).getFirst();
    String what = "The lock " + Text.quoted(name) + " was not revoked";
    requireQuorum(inspection.round(), what + ": too few nodes answered");
    if (inspection.status().holders().stream().anyMatch(holder -> holder.details().isEmpty())) {
      throw new ForeignHolderException(
          what
              + ": another kind of client holds it, which would carry on unaware. Stop that"
              + " client; then let the key expire, or delete it.");
    }
    // Also those on a minority: a holder whose other nodes forgot it would heal them.
    List<Holder> holders = inspection.ownHolders();
    long ttl = engine.loop.call(engine.group::restartWaitMillis);
    for (Round round :
        askAll(holders.stream().<Op>map(holder -> new Op.Revoke(holder, ttl)).toList())) {
      requireQuorum(round, what + " for sure: too few nodes recorded it");
    }
    return holders.stream().map(inspection::holder).toList();
  }

  @Override
  public void skipRestartWait() {
    List<NodeLink> links = engine.links;
    Supplier<Long> pending = () -> links.stream().filter(NodeLink::isSkipping).count();
    engine.loop.run(() -> links.forEach(link -> link.skipRestartWait(true)));
    try {
      if (!engine.awaitUpTo(SKIP_PATIENCE, () -> links.size() - pending.get() >= engine.quorum())) {
        throw engine.unavailable(
            "The restart wait was not skipped: too few nodes vote",
            links.stream().map(NodeLink::health).toList());
      }
      // A server that has just started may take a moment more to be connected.
      engine.awaitUpTo(SKIP_PATIENCE / 5, () -> pending.get() == 0);
    } finally {
      engine.loop.run(() -> links.forEach(link -> link.skipRestartWait(false)));
    }
  }

  @Override
  public Diagnosis diagnose() {
    return doctor().diagnose();
  }

  /** A doctor for this client's nodes. */
  public Doctor doctor() {
    return new Doctor(engine.settings, engine.transport);
  }

  @Override
  public void close() {
    engine.close();
  }

  @Override
  public String toString() {
    return "Redlock" + engine.settings.nodes();
  }

  /** Frees a detached hold. Returns false if a quorum no longer had it. */
  boolean release(Handle handle) {
    long keep = Math.max(0, handle.keepUntilMillis() - System.currentTimeMillis());
    long ttl = Math.max(keep, engine.loop.call(engine.group::restartWaitMillis));
    Holder holder = handle.holder();
    // Without the revocation, a renewal that is still on its way would bring the lock back.
    List<Round> rounds =
        askAll(List.of(new Op.Revoke(holder, ttl), new Op.Release(holder, keep, "")));
    for (Round round : rounds) {
      requireQuorum(
          round, "The " + Text.of(holder.spec()) + " may not be free: too few nodes answered");
    }
    return rounds.getFirst().count(Reply.Absent.class) < engine.quorum();
  }

  private Set<String> scan() {
    Set<String> names = new TreeSet<>();
    List<Health> causes = new ArrayList<>();
    int scanned = 0;
    for (int node = 0; node < engine.links.size(); node++) {
      Health health = engine.links.get(node).health();
      if (health.state() != NodeStatus.State.UNREACHABLE) {
        try {
          names.addAll(LockNames.scan(engine.transport.connectors().get(node)));
          scanned++;
        } catch (NodeException e) {
          health = e.health();
        }
      }
      causes.add(health);
    }
    if (scanned < engine.quorum()) {
      throw engine.unavailable("The locks cannot be listed: too few nodes answered", causes);
    }
    return names;
  }

  private List<LockInspection> inspection(List<String> names) {
    return askAll(
            names.stream()
                .<Op>map(name -> new Op.Inspect(LockSpec.exclusive(List.of(name))))
                .toList())
        .stream()
        .map(round -> new LockInspection(round, engine.statuses(round.causes()), engine.quorum()))
        .toList();
  }

  private List<Round> askAll(List<Op> ops) {
    List<CompletableFuture<Round>> rounds = new ArrayList<>();
    engine.loop.run(() -> {
      for (Op op : ops) {
        CompletableFuture<Round> done = new CompletableFuture<>();
        rounds.add(done);
        engine.client.askAll(op, round -> engine.loop.afterStep(() -> done.complete(round)));
      }
    });
    return rounds.stream().map(engine.loop::join).toList();
  }

  private void requireQuorum(Round round, String otherwise) {
    if (round.answers() < engine.quorum()) {
      throw engine.unavailable(otherwise, round.causes());
    }
  }
}
