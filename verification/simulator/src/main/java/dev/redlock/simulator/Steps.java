package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;
import static dev.redlock.simulator.Timeline.NEVER;

import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Times;
import dev.redlock.simulator.Setup.Deployment;
import dev.redlock.testkit.standin.Keyspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The steps that a {@link Scenario} can take. */
final class Steps {

  private record Step(Pattern pattern, BiConsumer<Stage, Matcher> action) {}

  private static final long DEFAULT_LEASE = 6000 * MILLI;
  private static final long HOUR = 3_600_000 * MILLI;
  private static final String TIME = "[\\d.]+ (?:ms|s|h)";
  private static final Map<String, String> PARTS =
      Map.of(
          "{who}", "([A-Z](?:\\.\\d+)?)",
          "{lock}", "((?:fair-|read-|permit-)?[a-z+]+(?:/\\d+)?)",
          "{nodes}", "(n\\d(?: n\\d)*)",
          "{time}", "(" + TIME + ")",
          "{limits}", "((?:, (?:at least|at most|for a term of|up to) " + TIME + ")*)");

  private static final List<Step> ALL = new ArrayList<>();

  static {
    step("{time} pass(?:es)?", (s, m) -> s.world.runFor(time(m.group(1))));
    defineCalls();
    defineClientFaults();
    defineNodeFaults();
  }

  private Steps() {}

  static Pattern pattern(String template) {
    String regex = template;
    for (Map.Entry<String, String> part : PARTS.entrySet()) {
      regex = regex.replace(part.getKey(), part.getValue());
    }
    return Pattern.compile(regex);
  }

  /** Reads a scenario's first line. */
  static Stage setUp(String line, long seed, Trace trace) {
    Matcher m = pattern("(\\d) (new )?nodes?( behind Sentinel| in a Cluster)?").matcher(line);
    if (!m.matches()) {
      throw new IllegalArgumentException("a story starts with its nodes, such as \"3 nodes\"");
    }
    Deployment deployment =
        m.group(3) == null
            ? Deployment.PLAIN
            : line.endsWith("Sentinel") ? Deployment.SENTINEL : Deployment.CLUSTER;
    int nodes = Integer.parseInt(m.group(1));
    Setup setup =
        new Setup(
            nodes, deployment, DEFAULT_LEASE, 2 * Stage.LATENCY, Setup.Expectation.SAFETY_ONLY);
    Stage stage = new Stage(setup, seed, trace);
    if (m.group(2) == null) {
      stage.sitOutFirstWait();
    }
    return stage;
  }

  static void play(String line, Stage stage) {
    for (Step step : ALL) {
      Matcher words = step.pattern().matcher(line);
      if (words.matches()) {
        step.action().accept(stage, words);
        return;
      }
    }
    throw new IllegalArgumentException("there is no such step: " + line);
  }

  private static void defineCalls() {
    step(
        "([A-Z](?: [A-Z])*) connects?",
        (s, m) -> List.of(m.group(1).split(" ", -1)).forEach(s::client));
    step(
        "{who} connects((?:, (?:leases of TIME|clock TIME (?:ahead|behind)|slow clock))+)"
            .replace("TIME", TIME),
        (s, m) -> s.connect(clientSettings(m.group(1), m.group(2))));
    step(
        "{who} (tries|waits for) {lock}{limits}",
        (s, m) -> {
          long wait = m.group(2).equals("tries") ? 0 : option(m.group(4), "up to", Times.FOREVER);
          s.acquire(m.group(1), spec(m.group(3)), limits(m.group(4)), wait);
        });
    step(
        "{who} starts a burst of (\\d+) calls(?: for {lock})?",
        (s, m) -> s.startBurst(m.group(1), Integer.parseInt(m.group(2)), m.group(3)));
    step(
        "{who} skips the restart wait",
        (s, m) -> {
          ClientProcess client = s.client(m.group(1));
          client.later(0, () -> client.paths.forEach(path -> path.link.skipRestartWait(true)));
        });
    step("{who} stops waiting for {lock}", (s, m) -> s.cancel(m.group(1), m.group(2)));
    step(
        "{who} releases {lock}",
        (s, m) ->
            s.withLease(
                m.group(1), m.group(1), m.group(2), (c, lease) -> c.release(lease, () -> {})));
    step(
        "{who} detaches {lock}",
        (s, m) -> s.withLease(m.group(1), m.group(1), m.group(2), Caller::detach));
    step(
        "{who} changes the limits of {lock}{limits}",
        (s, m) ->
            s.withLease(
                m.group(1),
                m.group(1),
                m.group(2),
                (c, lease) -> c.changeLimits(lease, limits(m.group(3)), () -> {})));
    step(
        "{who} releases {who}'s {lock} by its handle",
        (s, m) ->
            s.withLease(
                m.group(1),
                m.group(2),
                m.group(3),
                (c, lease) -> c.releaseByHandle(lease, () -> {})));
    step(
        "{who} revokes {who}'s {lock}",
        (s, m) ->
            s.withLease(
                m.group(1), m.group(2), m.group(3), (c, lease) -> c.revoke(lease, () -> {})));
  }

  private static void defineClientFaults() {
    step("{who} pauses for {time}", (s, m) -> s.client(m.group(1)).pause(time(m.group(2)), false));
    step("{who} crashes", (s, m) -> s.client(m.group(1)).crash());
    step(
        "{who} is {time} away from {nodes}",
        (s, m) ->
            s.paths(m.group(1), m.group(3))
                .forEach(path -> s.setRoundTrip(path, time(m.group(2)))));
    onPaths("{who} is cut off from {nodes}", path -> path.cut(NEVER, false));
    onPaths("{who} is cut off from the watchers of {nodes}", path -> path.cutOffWatchers(NEVER));
    onPaths("{who}'s requests to {nodes} are held up", path -> path.hold(true, false, NEVER));
    onPaths("{who}'s replies from {nodes} are held up", path -> path.hold(false, true, NEVER));
    onPaths("{who}'s connections? to {nodes} breaks?", path -> path.cut(0, false));
    onPaths("{who} reaches {nodes} again", NetworkPath::heal);
  }

  private static void defineNodeFaults() {
    step(
        "{nodes} takes? {time} for each operation",
        (s, m) ->
            s.nodes(m.group(1))
                .forEach(node -> node.primary().timePerOperation = time(m.group(2))));
    onNodes("{nodes} restarts? empty", node -> node.restart(false, 0));
    onNodes("{nodes} saves? a snapshot", Node::save);
    onNodes("{nodes} restarts? from the snapshot", node -> node.restart(true, 0));
    onNodes("{nodes} (?:is|are) flushed", Node::flush);
    onNodes("{nodes} forgets? the script", node -> node.primary().server.flushScripts());
    onNodes("{nodes} runs? out of memory", node -> node.primary().server.setOutOfMemory(true));
    onNodes(
        "{nodes} evicts? every key with a TTL",
        node -> evict(node, key -> key.expiry() != Keyspace.NEVER));
    onNodes("{nodes} fails? over", node -> node.failOver(0));
    onNodes("the old primary of {nodes} is demoted", Node::demoteFormer);
    onNodes("the slot of {nodes} moves", node -> node.moveSlot(0));
    onNodes("{nodes} answers? again", node -> node.primary().redirection = "");
    onNodes("the clock of {nodes} jumps forward and back unseen", node -> node.blip(HOUR));
    step(
        "{nodes} stops? for {time}",
        (s, m) -> s.nodes(m.group(1)).forEach(node -> node.restart(false, time(m.group(2)))));
    step(
        "{nodes} evicts? the key (\\S+)",
        (s, m) ->
            s.nodes(m.group(1))
                .forEach(node -> evict(node, key -> Describe.of(key).equals(m.group(2)))));
    step(
        "{nodes} fails? over to a host whose clock is {time} (ahead|behind)",
        (s, m) ->
            s.nodes(m.group(1))
                .forEach(node ->
                    node.failOver(time(m.group(2)) * (m.group(3).equals("ahead") ? 1 : -1))));
    step(
        "{nodes} answers? (ASK|TRYAGAIN|CLUSTERDOWN)",
        (s, m) ->
            s.nodes(m.group(1)).forEach(node -> node.primary().redirection = m.group(2) + " now"));
    step(
        "the clock of {nodes} jumps {time} forward",
        (s, m) -> s.nodes(m.group(1)).forEach(node -> node.leap(time(m.group(2)))));
    step(
        "the clock of {nodes} jumps {time} back",
        (s, m) -> s.nodes(m.group(1)).forEach(node -> node.clock.jump(-time(m.group(2)))));
    step(
        "another program sets {lock} on {nodes} for {time}",
        (s, m) -> {
          String millis = String.valueOf(time(m.group(3)) / MILLI);
          for (Node node : s.nodes(m.group(2))) {
            s.command(node, "SET", "lock:" + m.group(1), "a random value", "NX", "PX", millis);
          }
        });
  }

  private static void step(String template, BiConsumer<Stage, Matcher> action) {
    ALL.add(new Step(pattern(template), action));
  }

  private static void onPaths(String template, Consumer<NetworkPath> action) {
    step(template, (s, m) -> s.paths(m.group(1), m.group(2)).forEach(action));
  }

  private static void onNodes(String template, Consumer<Node> action) {
    step(template, (s, m) -> s.nodes(m.group(1)).forEach(action));
  }

  private static void evict(Node node, Predicate<Keyspace.Key> chosen) {
    List<Keyspace.Key> keys = node.liveKeys().stream().filter(chosen).toList();
    if (keys.isEmpty()) {
      throw new Violation("story", node + " has no such key to evict");
    }
    keys.forEach(node::evict);
  }

  private static ClientProcess.Settings clientSettings(String name, String options) {
    long lease = option(options, "leases of", DEFAULT_LEASE);
    long error = option(options, "clock", 0) * (options.contains("behind") ? -1 : 1);
    double rate = options.contains("slow clock") ? 0.991 : 1;
    return new ClientProcess.Settings(name, lease, Math.max(lease, DEFAULT_LEASE), error, rate);
  }

  private static LockSpec spec(String lock) {
    String[] parts = lock.split("[-/]", -1);
    return switch (parts.length == 1 ? "" : parts[0]) {
      case "fair" -> LockSpec.fair(parts[1]);
      case "read" -> LockSpec.read(parts[1]);
      case "permit" -> LockSpec.permit(parts[1], Integer.parseInt(parts[2]));
      default -> LockSpec.exclusive(List.of(lock.split("\\+", -1)));
    };
  }

  private static Limits limits(String options) {
    long term = option(options, "for a term of", 0);
    long atMost = term > 0 ? term : option(options, "at most", Times.FOREVER);
    return new Limits(option(options, "at least", 0), atMost, term > 0);
  }

  private static long option(String options, String name, long otherwise) {
    Matcher found = pattern(name + " {time}").matcher(options);
    return found.find() ? time(found.group(1)) : otherwise;
  }

  private static long time(String text) {
    String[] parts = text.split(" ", -1);
    long unit = parts[1].equals("ms") ? MILLI : parts[1].equals("s") ? 1000 * MILLI : HOUR;
    return Math.round(Double.parseDouble(parts[0]) * unit);
  }
}
