package dev.redlock.testkit;

import static dev.redlock.testkit.NodeSettings.line;

import dev.redlock.testkit.NodeSettings.Tls;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A group of real, independent servers on free loopback ports. They vote at once, without a restart
 * wait. No process or file outlives this JVM, even if it is killed. Thread-safe.
 *
 * <pre>{@code
 * try (RedisNodes nodes = RedisNodes.start(5);
 *     Redlock redlock = Redlock.builder().nodes(nodes.uris()).build()) {
 *   nodes.node(0).kill();
 * }
 * }</pre>
 */
public final class RedisNodes implements AutoCloseable, Iterable<RedisNode> {
  private final NodeSettings settings;
  private final List<RedisNode> nodes;
  private final List<RedisNode> replicas = new CopyOnWriteArrayList<>();

  /** Ends what a test has added to the group, the newest first. */
  private final Deque<Runnable> cleanUps = new ConcurrentLinkedDeque<>();

  private RedisNodes(NodeSettings settings, int count, List<Integer> ports) {
    this.settings = settings;
    this.nodes = Servers.start(settings, count, ports);
    prepareNewServers();
  }

  /** Starts this many servers, with no password, TLS or persistence. */
  public static RedisNodes start(int count) {
    return builder(count).start();
  }

  /** Returns a builder for this many servers. */
  public static Builder builder(int count) {
    return new Builder(count);
  }

  /** Returns a node, counting from 0. */
  public RedisNode node(int index) {
    return nodes.get(index);
  }

  /** Returns the nodes, without replicas and Sentinels. */
  public List<RedisNode> all() {
    return nodes;
  }

  @Override
  public Iterator<RedisNode> iterator() {
    return nodes.iterator();
  }

  /** Returns the URIs that lead straight to the nodes. */
  public List<String> uris() {
    return nodes.stream().map(RedisNode::uri).toList();
  }

  /** Opens a link to each node, for one client whose network is to fail. */
  public Links newLinks() {
    Links opened = new Links(nodes.stream().map(node -> new Link(node.port(), settings)).toList());
    cleanUps.push(opened::close);
    return opened;
  }

  /** Starts a further server as a replica of this one, and waits until it has the data. */
  public RedisNode startReplica(RedisNode primary) {
    RedisNode replica = Servers.start(settings, 1, List.of()).getFirst();
    replicas.add(replica);
    cleanUps.push(replica::close);
    replica.replicate(primary);
    // Its first replica gives a server a new identity, which looks like a restart.
    RestartWait.skipForNewServers(settings, () -> RestartWait.skipOnEach(List.of(primary)));
    return replica;
  }

  /**
   * Starts Sentinels that watch a primary under this name, and waits until they know each other and
   * its replicas, so start those first. A majority of them fails over once the primary has been
   * silent for a second. They share the group's TLS, and ask for no password.
   */
  public Sentinels startSentinels(String name, RedisNode primary, int count) {
    return startSentinels(name, primary, count, null);
  }

  /** Like {@link #startSentinels(String, RedisNode, int)}, with a password of their own. */
  public Sentinels startSentinels(
      String name, RedisNode primary, int count, @Nullable String password) {
    List<RedisNode> servers = Stream.concat(nodes.stream(), replicas.stream()).toList();
    Sentinels sentinels = new Sentinels(name, primary, servers, count, password);
    cleanUps.push(sentinels::close);
    sentinels.awaitPeers(primary);
    RestartWait.skipForNewServers(settings, sentinels::skipRestartWait);
    return sentinels;
  }

  /**
   * Turns a node into a full cache that evicts all the time, and returns once it is full.
   *
   * @param policy a {@code maxmemory-policy}, such as {@code allkeys-lru}
   */
  public FullCache keepEvicting(RedisNode node, String policy) {
    FullCache cache = new FullCache(node, policy);
    cleanUps.push(cache::close);
    return cache;
  }

  /**
   * Readies the group for another test: ends links, replicas, Sentinels and full caches, thaws
   * frozen nodes, sets clocks right and restarts dead nodes. Data stays, as does what commands have
   * changed.
   */
  public void restore() {
    List<String> replicaPorts = replicas.stream().map(replica -> "" + replica.port()).toList();
    closeExtras();
    nodes.forEach(RedisNode::restore);
    // After a failover, a node would be left as the replica of a server that is gone.
    nodes.stream()
        .filter(node -> !replicaPorts.isEmpty() && replicaPorts.contains(node.info("master_port")))
        .forEach(RedisNode::promote);
  }

  /**
   * Lets the running nodes vote at once, as the kit does for new ones. Call it after a restart or a
   * flush that is not the subject of the test. It needs redlock-core on the class path.
   */
  public void skipRestartWait() {
    RestartWait.skipOnEach(nodes);
  }

  void prepareNewServers() {
    RestartWait.skipForNewServers(settings, this::skipRestartWait);
  }

  /** Kills all servers, closes all links and removes all files. */
  @Override
  public void close() {
    closeExtras();
    nodes.forEach(RedisNode::close);
  }

  private void closeExtras() {
    for (Runnable cleanUp = cleanUps.poll(); cleanUp != null; cleanUp = cleanUps.poll()) {
      cleanUp.run();
    }
    replicas.clear();
  }

  /** The settings of a group. It can start any number of groups. Not thread-safe. */
  public static final class Builder {
    private final int count;
    private final List<String> lines =
        new ArrayList<>(List.of(line("save", ""), line("repl-diskless-sync", "no")));
    private @Nullable Path server;
    private @Nullable String password;
    private @Nullable String userInfo;
    private Tls tls = Tls.OFF;
    private boolean shiftableClocks;
    private boolean untouched = Boolean.getBoolean("redlock.testkit.untouched");
    private List<String> keyPrefixes = List.of("lock:");
    private List<Integer> ports = List.of();

    private Builder(int count) {
      this.count = count;
    }

    /** Sets the server's program. The default is {@link Programs#redisServer}. */
    public Builder server(Path program) {
      server = program;
      return this;
    }

    /** Adds a line of redis.conf, such as {@code config("maxmemory", "10mb")}. */
    public Builder config(String directive, String... values) {
      lines.add(values.length == 0 ? directive : line(directive, (Object[]) values));
      return this;
    }

    /** Sets the default user's password. The URIs carry it, unless there is a {@link #user}. */
    public Builder password(String password) {
      this.password = password;
      return this;
    }

    /**
     * Adds an ACL user, whom the URIs then name. The default user gets a random password unless it
     * has one, so that a client cannot fall back on it unnoticed.
     *
     * @param rules separated by spaces, such as {@code "~lock:* +get +set"}
     */
    public Builder user(String name, String password, String rules) {
      lines.add(line("user", name, "on", ">" + password) + " " + rules);
      userInfo = NodeSettings.userInfo(name, password);
      if (this.password == null) {
        this.password = UUID.randomUUID().toString();
      }
      return this;
    }

    /** Serves TLS only, with {@link Certificates#shared}. */
    public Builder tls() {
      tls = Tls.ON;
      return this;
    }

    /** Serves TLS only, and only to clients that show a certificate. */
    public Builder mutualTls() {
      tls = Tls.MUTUAL;
      return this;
    }

    /** Allows {@link RedisNode#shiftClock}. Needs Linux and libfaketime, and slows the servers. */
    public Builder shiftableClocks() {
      shiftableClocks = true;
      return this;
    }

    /** Uses these ports in place of free ones. The first node takes the first port. */
    public Builder ports(int... ports) {
      Arrays.stream(ports).forEach(ReservedPort::check);
      this.ports = Arrays.stream(ports).boxed().toList();
      return this;
    }

    /** Names the clients' key prefixes, since each has a restart wait of its own. */
    public Builder keyPrefixes(String... prefixes) {
      keyPrefixes = List.of(prefixes);
      return this;
    }

    /**
     * Leaves the servers empty, so that they go through a restart wait as new servers in production
     * do. The system property {@code redlock.testkit.untouched=true} makes this the default.
     */
    public Builder untouched() {
      untouched = true;
      return this;
    }

    /** Starts the servers side by side, and returns once all of them answer. */
    public RedisNodes start() {
      return new RedisNodes(settings(), count, ports);
    }

    /**
     * Starts a Redis Cluster instead. The builder's count is the number of shards, and each shard
     * gets this many replicas.
     */
    public RedisCluster startCluster(int replicasPerShard) {
      return new RedisCluster(settings(), count, replicasPerShard, ports);
    }

    private NodeSettings settings() {
      return new NodeSettings(
          server == null ? Programs.redisServer() : server,
          password,
          userInfo == null ? NodeSettings.defaultUser(password) : userInfo,
          tls,
          shiftableClocks,
          untouched,
          keyPrefixes,
          List.copyOf(lines));
    }
  }
}
