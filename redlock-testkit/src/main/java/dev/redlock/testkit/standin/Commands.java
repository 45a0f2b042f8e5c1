package dev.redlock.testkit.standin;

import static dev.redlock.testkit.standin.Lua.error;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** Runs the commands of one script, during which the clock stands still. */
final class Commands {

  private enum Access {
    READS,
    WRITES,
    /** A write that may use memory. */
    GROWS
  }

  private record Command(Access access, Function<Request, LuaValue> body) {}

  private static final Map<LuaString, Command> TABLE = new HashMap<>();

  static {
    define("TIME", Access.READS, request -> request.context().time());
    define("PUBLISH", Access.READS, request -> request.context().publish(request));
    define("EXISTS", Access.READS, KeyCommands::exists);
    define("TYPE", Access.READS, KeyCommands::type);
    define("SCAN", Access.READS, KeyCommands::scan);
    define("PTTL", Access.READS, KeyCommands::timeLeft);
    define("DEL", Access.WRITES, KeyCommands::delete);
    define("PEXPIRE", Access.WRITES, KeyCommands::expireIn);
    define("PEXPIREAT", Access.WRITES, KeyCommands::expireAt);
    define("GET", Access.READS, KeyCommands::get);
    define("MGET", Access.READS, KeyCommands::getMany);
    define("SET", Access.GROWS, KeyCommands::set);
    define("HGET", Access.READS, HashCommands::get);
    define("HMGET", Access.READS, HashCommands::getMany);
    define("HGETALL", Access.READS, HashCommands::getAll);
    define("HEXISTS", Access.READS, HashCommands::exists);
    define("HLEN", Access.READS, HashCommands::size);
    define("HKEYS", Access.READS, HashCommands::names);
    define("HSCAN", Access.READS, HashCommands::scan);
    define("HSET", Access.GROWS, HashCommands::set);
    define("HSETNX", Access.GROWS, HashCommands::setIfMissing);
    define("HDEL", Access.WRITES, HashCommands::delete);
    define("ZADD", Access.GROWS, SortedSetCommands::add);
    define("ZCARD", Access.READS, SortedSetCommands::size);
    define("ZCOUNT", Access.READS, SortedSetCommands::count);
    define("ZSCORE", Access.READS, SortedSetCommands::score);
    define("ZRANGE", Access.READS, SortedSetCommands::byRank);
    define("ZRANGEBYSCORE", Access.READS, SortedSetCommands::byScore);
    define("ZREM", Access.WRITES, SortedSetCommands::remove);
    define("ZREMRANGEBYSCORE", Access.WRITES, SortedSetCommands::removeByScore);
  }

  private final Server server;
  private final long nowMicros;
  private final BiConsumer<String, String> publisher;
  private final @Nullable Set<LuaString> declaredKeys;
  private boolean hasWritten;

  /** With {@code declaredKeys}, a command on any other key fails. */
  Commands(
      Server server,
      long nowMicros,
      BiConsumer<String, String> publisher,
      @Nullable Set<LuaString> declaredKeys) {
    this.server = server;
    this.nowMicros = nowMicros;
    this.publisher = publisher;
    this.declaredKeys = declaredKeys;
  }

  LuaValue call(Varargs words) {
    Request request = new Request(words, this);
    Command known = TABLE.get(request.word(1));
    if (known == null) {
      throw request.notModelled();
    }
    if (known.access() != Access.READS) {
      if (server.isReplica()) {
        throw error("READONLY You can't write against a read only replica.");
      }
      // Redis cannot roll a script back, so it lets one that has written go on.
      if (known.access() == Access.GROWS && server.isOutOfMemory() && !hasWritten) {
        throw error("OOM command not allowed when used memory > 'maxmemory'.");
      }
      hasWritten = true;
    }
    return known.body().apply(request);
  }

  Keyspace keys() {
    return server.keys();
  }

  long nowMicros() {
    return nowMicros;
  }

  LuaString declared(LuaString key) {
    if (declaredKeys != null && !declaredKeys.contains(key)) {
      throw new AssertionError("The script touches " + Text.of(key) + ", which is not in KEYS");
    }
    return key;
  }

  private LuaValue time() {
    return Lua.listOf(List.of(Lua.text(nowMicros / 1_000_000), Lua.text(nowMicros % 1_000_000)));
  }

  private LuaValue publish(Request request) {
    publisher.accept(request.text(2), request.text(3));
    return LuaValue.ZERO;
  }

  private static void define(String name, Access access, Function<Request, LuaValue> body) {
    TABLE.put(Text.lua(name), new Command(access, body));
  }
}
