package dev.redlock.testkit;

import static dev.redlock.testkit.NodeSettings.line;
import static java.util.Objects.requireNonNull;

import java.util.AbstractList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * The Sentinels that watch one primary and its replicas, from {@link RedisNodes#startSentinels}.
 * Thread-safe.
 */
public final class Sentinels extends AbstractList<RedisNode> {
  private final String name;
  private final List<RedisNode> servers;
  private final List<RedisNode> sentinels;

  /** They sign in as a user of their own, so that a server can refuse them and nobody else. */
  private final String user = "sentinel-" + UUID.randomUUID();

  private final String secret = UUID.randomUUID().toString();

  Sentinels(
      String name,
      RedisNode primary,
      List<RedisNode> servers,
      int count,
      @Nullable String password) {
    this.name = name;
    this.servers = servers;
    for (RedisNode server : servers) {
      server.addedLines().add(userLine());
      if (server.isRunning()) {
        server.call("ACL", "SETUSER", user, "on", ">" + secret, "~*", "&*", "+@all");
      }
    }
    List<String> lines =
        List.of(
            line("sentinel monitor", name, Io.LOOPBACK, primary.port(), count / 2 + 1),
            line("sentinel down-after-milliseconds", name, 1000),
            line("sentinel failover-timeout", name, 3000),
            line("sentinel auth-user", name, user),
            line("sentinel auth-pass", name, secret));
    sentinels = Servers.startSentinels(primary.settings().forSentinel(password, lines), count);
  }

  /** Returns a Sentinel, counting from 0. */
  @Override
  public RedisNode get(int index) {
    return sentinels.get(index);
  }

  @Override
  public int size() {
    return sentinels.size();
  }

  /** Returns the {@code redis-sentinel://} URI, with the servers' and the Sentinels' passwords. */
  public String uri() {
    return uri(servers.getFirst().settings());
  }

  /** Like {@link RedisNodes#skipRestartWait}, for clients that come through the Sentinels. */
  public void skipRestartWait() {
    NodeSettings settings = servers.getFirst().settings();
    RestartWait.skip(settings, uri(settings.asDefaultUser()));
  }

  private String uri(NodeSettings settings) {
    String password = get(0).settings().password();
    return settings.uri("sentinel", sentinels)
        + (password == null ? "" : "?sentinelPassword=" + NodeSettings.encode(password))
        + "#"
        + NodeSettings.encode(name);
  }

  /** Returns the primary, once all running Sentinels name the same one. */
  public RedisNode primary() {
    return Io.awaitValue(this::agreedPrimary, () -> "The Sentinels disagree:\n" + logs());
  }

  /**
   * Runs {@code SENTINEL FAILOVER}, and returns the new primary once all running Sentinels name it.
   * The old primary still takes writes for about ten seconds, until they make it a replica.
   */
  public RedisNode failOver() {
    RedisNode old = primary();
    Io.await(this::startFailover, () -> "The Sentinels refuse to fail over:\n" + logs());
    return awaitSuccessor(old);
  }

  /** Waits until all running Sentinels name another primary than this one, and returns it. */
  public RedisNode awaitSuccessor(RedisNode old) {
    return Io.awaitValue(
        () -> agreedPrimary().filter(primary -> !primary.equals(old)),
        () -> "The Sentinels did not replace " + old + ":\n" + logs());
  }

  /**
   * Makes a server refuse the Sentinels' commands while it still serves its clients, as in a
   * partition. If it is the primary, they replace it after a second and cannot demote it, so there
   * are two primaries. This lasts until {@link #letIn} or a restart of the server.
   */
  public void lockOutOf(RedisNode server) {
    server.call("ACL", "SETUSER", user, "-@all");
    server.call("CLIENT", "KILL", "USER", user);
  }

  /** Ends {@link #lockOutOf}. */
  public void letIn(RedisNode server) {
    server.call("ACL", "SETUSER", user, "+@all");
    server.call("CLIENT", "KILL", "USER", user);
  }

  void awaitPeers(RedisNode primary) {
    String all = ",slaves=" + primary.info("connected_slaves") + ",sentinels=" + size();
    for (RedisNode sentinel : sentinels) {
      Io.await(
          () -> sentinel.info("master0").endsWith(all),
          () -> sentinel + " did not find its peers:\n" + sentinel.log());
    }
  }

  void close() {
    sentinels.forEach(RedisNode::close);
    servers.forEach(server -> server.addedLines().remove(userLine()));
  }

  private String userLine() {
    return line("user", user, "on", ">" + secret, "~*", "&*", "+@all");
  }

  private boolean startFailover() {
    try {
      running().getFirst().call("SENTINEL", "FAILOVER", name);
      return true;
    } catch (JedisDataException noReplicaIsReadyOrAFailoverIsRunning) {
      return false;
    }
  }

  private Optional<RedisNode> agreedPrimary() {
    List<String> ports = running().stream().map(this::portOfPrimary).distinct().toList();
    return servers.stream().filter(server -> ports.equals(List.of("" + server.port()))).findFirst();
  }

  private String portOfPrimary(RedisNode sentinel) {
    Object address = sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name);
    return String.valueOf(((List<?>) requireNonNull(address)).get(1));
  }

  private List<RedisNode> running() {
    List<RedisNode> running = sentinels.stream().filter(RedisNode::isRunning).toList();
    if (running.isEmpty()) {
      throw new IllegalStateException("All Sentinels of " + name + " are down or frozen");
    }
    return running;
  }

  private String logs() {
    return String.join("\n", sentinels.stream().map(RedisNode::log).toList());
  }
}
