package dev.redlock.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.script.Info;
import dev.redlock.internal.script.Keys;
import dev.redlock.internal.script.ServerError;
import dev.redlock.internal.transport.NodeUri.Address;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The first questions on a new connection. They refuse a server on which locks would be unsafe or
 * would not work, and give the reason and the cure.
 */
public final class Greeting {

  private static final Pattern VERSION = Pattern.compile("(\\d{1,6})\\.(\\d{1,6}).*");

  /** So many that they do not fall on one shard by chance. */
  private static final int SAMPLE_LOCKS = 16;

  private Greeting() {}

  /** Returns the server's {@code run_id}. */
  static String check(Session session, NodeUri uri, Address address, Keys keys)
      throws NodeException {
    session.write(
        List.of(
            Session.command("INFO", "server"),
            Session.command("INFO", "replication"),
            scriptOnLockKeys(keys)));
    Info server = info(session.read());
    // Valkey has its own name for the field.
    String mode = server.get("redis_mode") + server.get("server_mode");
    if (mode.contains("cluster") && !uri.cluster()) {
      throw clusterMember(uri, address);
    }
    if (mode.contains("sentinel")) {
      throw unsupported("is a Sentinel; write it as redis-sentinel://host:port#primary-name");
    }
    if (isTooOld(server)) {
      throw unsupported(
          "runs Redis " + server.get("redis_version") + "; upgrade to 6.2 or later, or to Valkey");
    }
    if (info(session.read()).get("master_replid").isEmpty()) {
      throw unsupported(
          "shows no master_replid in INFO, so a client cannot see when it loses data, and two"
              + " clients could then hold one lock; use a server whose INFO has master_replid");
    }
    if (server.get("run_id").isEmpty()) {
      throw unsupported(
          "shows no run_id in INFO, so it cannot be told from the other nodes; use a Redis or"
              + " Valkey that shows this field");
    }
    if (session.read() instanceof ServerError error) {
      checkScripts(error);
    }
    return server.get("run_id");
  }

  /** Whether the server is older than Redis 6.2. Valkey shows the version that it replaces. */
  public static boolean isTooOld(Info server) {
    Matcher version = VERSION.matcher(server.get("redis_version"));
    if (!version.matches()) {
      return false;
    }
    int major = Integer.parseInt(version.group(1));
    return major < 6 || (major == 6 && Integer.parseInt(version.group(2)) < 2);
  }

  static NodeException clusterMember(NodeUri uri, Address address) {
    return unsupported(
        "is a member of a Redis Cluster; write "
            + (uri.tls() ? "rediss-cluster://" : "redis-cluster://")
            + address
            + " as the only node, with the same credentials and no database");
  }

  static boolean isUnknownCommand(ServerError error) {
    return error.message().matches("(?is).*(unknown|unsupported) (sub)?command.*");
  }

  /** A sharded proxy looks like one server until a script has keys on several of its shards. */
  private static List<byte[]> scriptOnLockKeys(Keys keys) {
    List<byte[]> call = Session.command("EVAL", "return 0", 1 + SAMPLE_LOCKS, keys.state());
    for (int i = 0; i < SAMPLE_LOCKS; i++) {
      call.add(keys.lock(("sample" + i).getBytes(UTF_8)));
    }
    return call;
  }

  /** Other errors may pass, and the link reports them if they do not. */
  private static void checkScripts(ServerError error) throws NodeException {
    if (error.message().contains("CROSSSLOT")) {
      throw unsupported(
          "is a sharded proxy, which refuses scripts with keys on several shards (CROSSSLOT); put"
              + " a hash tag in the key prefix of every client, as in {lock}:");
    }
    if (isUnknownCommand(error)) {
      throw unsupported("runs no scripts (" + error.message() + "); allow EVAL and EVALSHA");
    }
  }

  private static Info info(Object reply) throws NodeException {
    if (reply instanceof ServerError error) {
      throw isUnknownCommand(error)
          ? unsupported(
              "has no INFO command, so a client cannot see when it loses data; allow INFO, or"
                  + " connect to the server itself and not to a proxy")
          : new NodeException(error.health());
    }
    return Info.of(reply);
  }

  private static NodeException unsupported(String detail) {
    return new NodeException(State.UNSUPPORTED, detail);
  }
}
