package dev.redlock.internal.diagnostics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.script.Keys;
import dev.redlock.internal.script.Script;
import dev.redlock.internal.script.ServerError;
import dev.redlock.internal.transport.NodeException;
import dev.redlock.internal.transport.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What a node lets this user do. ACL DRYRUN is for administrators and needs Redis 7, so each
 * command is tried, in a form that gets past the ACL check and then has nothing to do.
 *
 * @param missing the commands that are denied or renamed
 * @param keysDenied the user may not touch the keys under the prefix
 * @param channelsDenied the user may not use the channels under the prefix
 * @param writeError why the node refuses writes from anybody, such as being out of memory
 * @param pattern the ACL pattern for everything under the prefix
 */
public record Rights(
    List<String> missing,
    boolean keysDenied,
    boolean channelsDenied,
    Optional<ServerError> writeError,
    String pattern) {

  /** Without these, locks still work: waiters poll, or the locks cannot be listed. */
  private static final List<String> DISPENSABLE =
      List.of("ping", "publish", "subscribe", "scan", "hscan");

  static Rights of(Session session, Keys keys, String keyPrefix) throws NodeException {
    // SELECT was needed to get here or is not needed. SUBSCRIBE ends the session's use, so is last.
    List<String> commands =
        new ArrayList<>(List.of(Script.ACL_COMMANDS.substring(1).split(" \\+", -1)));
    commands.removeAll(List.of("select", "subscribe"));
    commands.add("subscribe");
    // No client has this id, so the name is neither a key nor a channel in use.
    byte[] unused = keys.channel("doctor");
    session.write(commands.stream().map(command -> harmless(command, unused)).toList());

    List<String> missing = new ArrayList<>();
    boolean keysDenied = false;
    boolean channelsDenied = false;
    ServerError writeError = null;
    for (String command : commands) {
      if (!(session.read() instanceof ServerError error)) {
        continue;
      }
      String message = error.message();
      if (message.matches("(?s)NOPERM.* to run .*|ERR unknown command.*")) {
        missing.add(command);
      } else if (message.startsWith("NOPERM")) {
        channelsDenied |= DISPENSABLE.contains(command) && !command.equals("hscan");
        keysDenied |= !DISPENSABLE.contains(command);
      } else if (command.equals("set")) {
        writeError = error;
      }
    }
    // An ACL pattern cannot hold white space.
    String pattern = new String(new Keys(keyPrefix).pattern(), UTF_8).replaceAll("\\s", "?");
    return new Rights(
        List.copyOf(missing), keysDenied, channelsDenied, Optional.ofNullable(writeError), pattern);
  }

  /** Whether nothing is denied. */
  public boolean areComplete() {
    return missing.isEmpty() && !keysDenied && !channelsDenied;
  }

  /** Whether every kind of lock can be taken, renewed and released. */
  public boolean suffice() {
    return !keysDenied && DISPENSABLE.containsAll(missing);
  }

  private static List<byte[]> harmless(String command, byte[] key) {
    return switch (command) {
      case "info", "time", "ping" -> Session.command(command);
      case "eval", "evalsha" -> Session.command(command, "0".repeat(40), "not a count");
      case "scan" -> Session.command(command, 0, "COUNT", 1);
      case "exists", "mget", "del", "pttl", "zcard", "subscribe" -> Session.command(command, key);
      case "set" -> Session.command(command, key, 0, "XX");
      case "zadd" -> Session.command(command, key, "XX", 0, 0);
      case "hset" -> Session.command(command, key, "a", "value", "a field without one");
      case "zrange", "zrangebyscore", "zremrangebyscore" -> Session.command(command, key, 0, 0);
      case "hget", "hmget", "hscan", "hdel", "zrem", "zscore", "pexpire", "publish" ->
          Session.command(command, key, 0);
      default -> throw new IllegalStateException("No harmless form of " + command + " is known");
    };
  }
}
