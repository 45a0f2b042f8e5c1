package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.redlock.internal.node.Endorsement;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.testkit.standin.Keyspace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A scenario's world, in which clients, nodes and leases are known by their names. */
final class Stage {

  /** Of the first node. Each further one is a little slower, so replies come in a known order. */
  static final long LATENCY = MILLI / 2;

  final World world;

  private final Map<String, ClientProcess> clients = new LinkedHashMap<>();

  /** Both by the caller's name and the lock. */
  private final Map<List<String>, Call> waiting = new LinkedHashMap<>();

  private final Map<List<String>, Lease> leases = new LinkedHashMap<>();

  private final Map<NetworkPath, Long> distances = new HashMap<>();
  private final List<Burst> bursts = new ArrayList<>();

  Stage(Setup setup, long seed, Trace trace) {
    world = new World(setup, new Dice(seed), this::latency, new Counts(), trace);
    for (int i = 0; i < setup.nodes(); i++) {
      world.addNode(0, 1);
    }
  }

  /** A client that then goes away takes the new nodes through their first restart wait. */
  void sitOutFirstWait() {
    ClientProcess first = client("Z");
    long extra = world.setup.isWatched() ? Endorsement.LIFETIME : 0;
    world.runFor(world.setup.restartWait() + extra + 1500 * MILLI);
    first.crash();
  }

  /** The client of a caller such as "A" or "A.2". It connects when it is first mentioned. */
  ClientProcess client(String caller) {
    String name = caller.substring(0, 1);
    long lease = world.setup.lease();
    ClientProcess known = clients.get(name);
    return known != null ? known : connect(new ClientProcess.Settings(name, lease, lease, 0, 1));
  }

  ClientProcess connect(ClientProcess.Settings settings) {
    ClientProcess process = world.startProcess(settings);
    clients.put(settings.name(), process);
    world.runFor(Scenario.STEP_TIME);
    return process;
  }

  List<Node> nodes(String names) {
    return Stream.of(names.split(" ", -1))
        .map(name -> world.nodes.get(Integer.parseInt(name.substring(1)) - 1))
        .toList();
  }

  List<NetworkPath> paths(String client, String nodeNames) {
    List<Node> nodes = nodes(nodeNames);
    return client(client).paths.stream().filter(path -> nodes.contains(path.node)).toList();
  }

  void acquire(String name, LockSpec spec, Limits limits, long wait) {
    Caller caller = caller(name);
    List<String> key = List.of(name, Describe.of(spec));
    caller.process.later(
        0, () -> waiting.put(key, caller.acquire(spec, limits, wait, lease -> ended(key, lease))));
  }

  /** Without {@code lock}, each call is for a name of its own. */
  void startBurst(String name, int calls, @Nullable String lock) {
    bursts.add(new Burst(client(name), calls, call -> lock == null ? "burst" + call : lock));
  }

  void setRoundTrip(NetworkPath path, long roundTrip) {
    distances.put(path, roundTrip / 2);
  }

  void cancel(String name, String lock) {
    Caller caller = caller(name);
    Call call = Objects.requireNonNull(waiting.remove(List.of(name, lock)), "nobody waits");
    caller.process.later(0, () -> caller.cancel(call));
  }

  /** Lets the caller {@code actor} do something with the lease that {@code holder} got last. */
  void withLease(String actor, String holder, String lock, BiConsumer<Caller, Lease> action) {
    Caller caller = caller(actor);
    Lease lease = leases.get(List.of(holder, lock));
    if (lease == null) {
      throw new Violation("story", holder + " never got " + lock);
    }
    caller.process.later(0, () -> action.accept(caller, lease));
  }

  /** Runs a command on a node as some other program would. */
  Object command(Node node, String... words) {
    List<byte[]> command = Stream.of(words).map(word -> word.getBytes(ISO_8859_1)).toList();
    return node.execute(node.primary(), command);
  }

  /** What is true now, in the sentences that a scenario can expect. */
  List<String> facts() {
    List<String> facts = new ArrayList<>();
    waiting.keySet().forEach(key -> facts.add(key.get(0) + " waits for " + key.get(1)));
    leases.forEach((key, lease) -> {
      if (lease.isValid()) {
        facts.add(key.get(0) + " holds " + key.get(1));
        facts.add("somebody holds " + key.get(1));
      }
    });
    for (ClientProcess client : clients.values()) {
      for (NetworkPath path : client.paths) {
        facts.add(client + " sees " + path.node + ": " + Describe.of(path.link.health().state()));
      }
    }
    bursts.stream()
        .filter(Burst::isDone)
        .forEach(b -> facts.add(b.process + " has served the burst"));
    world.nodes.forEach(node -> addFacts(node, facts));
    return facts;
  }

  private void addFacts(Node node, List<String> facts) {
    List<Keyspace.Key> keys = node.liveKeys();
    keys.forEach(key -> facts.add(node + " has the key " + Describe.of(key)));
    if (keys.stream().allMatch(key -> key.name().equals(World.STATE_KEY))) {
      facts.add(node + " has only its state");
    }
    for (Object word : (List<?>) command(node, "HGETALL", World.STATE_KEY)) {
      String text = new String((byte[]) word, ISO_8859_1);
      for (String client : clients.keySet()) {
        if (text.contains(ClientProcess.idOf(client))) {
          facts.add(node + " remembers " + client);
        }
      }
    }
  }

  private void ended(List<String> key, @Nullable Lease lease) {
    // Later, because the outcome may come before the call has returned.
    world.timeline.after(0, () -> waiting.remove(key));
    if (lease != null) {
      leases.put(key, lease);
    }
  }

  private Caller caller(String name) {
    return new Caller(world, client(name), name);
  }

  private long latency(NetworkPath path) {
    return distances.getOrDefault(path, LATENCY) + world.nodes.indexOf(path.node) * LATENCY / 10;
  }
}
