package dev.redlock.testkit.standin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;

/** One server process, from its start to its end. Only one thread at a time may use it. */
public final class Server {

  private static final ThreadLocal<Lua> LUA_OF_THREAD = ThreadLocal.withInitial(Lua::new);

  private final Lua lua;
  private final String runId;
  private final Map<String, Lua.Script> scripts = new HashMap<>();
  private Keyspace keys;
  private String replicationId;
  private int promotions;
  private boolean strict;
  private boolean replica;
  private boolean outOfMemory;

  /**
   * A primary. Like a real one, it begins a new history even if it has loaded a snapshot. It
   * belongs to the calling thread, whose servers share their compiled scripts.
   */
  public Server(String runId, Keyspace keys) {
    this(runId, keys, LUA_OF_THREAD.get());
  }

  Server(String runId, Keyspace keys, Lua lua) {
    this.lua = lua;
    this.runId = runId;
    this.keys = keys;
    this.replicationId = runId + "h0";
  }

  /** From now on, a script throws an {@link AssertionError} if it touches a key outside KEYS. */
  public Server strict() {
    strict = true;
    return this;
  }

  /**
   * Runs a command. Whatever is not modelled throws an {@link AssertionError}.
   *
   * @param publisher gets each channel and message, with one char for each byte
   * @return a long, bytes, an {@link ErrorReply}, null, or a list of those
   */
  public @Nullable Object execute(
      List<byte[]> words, long nowMicros, BiConsumer<String, String> publisher) {
    String name = text(words.getFirst()).toUpperCase(Locale.ROOT);
    return switch (name) {
      case "INFO" -> info().getBytes(ISO_8859_1);
      case "EVAL", "EVALSHA" -> runScript(name.equals("EVAL"), words, nowMicros, publisher);
      default -> Lua.runCommand(name, words, new Commands(this, nowMicros, publisher, null));
    };
  }

  public String runId() {
    return runId;
  }

  public Keyspace keys() {
    return keys;
  }

  public void flushAll() {
    keys = new Keyspace();
  }

  public void flushScripts() {
    scripts.clear();
  }

  /** Removes any key, with or without a TTL, as an {@code allkeys} policy may. */
  public void evict(Keyspace.Key key) {
    keys.remove(Text.lua(key.name()));
  }

  public void setOutOfMemory(boolean full) {
    outOfMemory = full;
  }

  /** REPLICAOF, with its first sync. Nothing is streamed afterwards, as if the replica lagged. */
  public void replicate(Server primary) {
    replica = true;
    keys = primary.keys.copy();
    replicationId = primary.replicationId;
  }

  /** REPLICAOF NO ONE, with as much as had been {@code replicated}. */
  public void promote(Keyspace replicated) {
    replica = false;
    keys = replicated;
    replicationId = runId + 'h' + ++promotions;
  }

  /** Takes over all of another server's keys, as when a Cluster's slot moves. */
  public void importKeys(Server source) {
    keys = source.keys;
    source.flushAll();
  }

  public boolean isReplica() {
    return replica;
  }

  public boolean isOutOfMemory() {
    return outOfMemory;
  }

  private @Nullable Object runScript(
      boolean hasSource, List<byte[]> words, long nowMicros, BiConsumer<String, String> publisher) {
    int firstArgument = 3 + Integer.parseInt(text(words.get(2)));
    Lua.Script script = hasSource ? lua.compile(words.get(1)) : scripts.get(text(words.get(1)));
    if (script == null) {
      return new ErrorReply("NOSCRIPT No matching script. Please use EVAL.");
    }
    scripts.put(script.sha1(), script);
    List<byte[]> scriptKeys = words.subList(3, firstArgument);
    return lua.run(
        script,
        scriptKeys,
        words.subList(firstArgument, words.size()),
        new Commands(this, nowMicros, publisher, strict ? setOf(scriptKeys) : null));
  }

  /** The few fields that clients and tests read, whichever section they ask for. */
  private String info() {
    return String.join(
        "\r\n",
        "role:" + (replica ? "slave" : "master"),
        "master_replid:" + replicationId,
        "expired_keys:" + keys.expiredKeys(),
        "run_id:" + runId,
        "redis_mode:standalone",
        "");
  }

  private static Set<LuaString> setOf(List<byte[]> keys) {
    Set<LuaString> set = new HashSet<>();
    keys.forEach(key -> set.add(LuaString.valueUsing(key)));
    return set;
  }

  private static String text(byte[] word) {
    return new String(word, ISO_8859_1);
  }
}
