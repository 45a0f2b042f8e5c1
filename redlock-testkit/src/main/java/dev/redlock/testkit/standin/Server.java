package dev.redlock.testkit.standin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.luaj.vm2.LuaString;

/** One server process, from its start to its end. It answers EVAL, EVALSHA and INFO. */
public final class Server {

  private final Lua lua = Lua.OF_THREAD.get();
  private final String runId;
  private final Map<String, Lua.Script> scripts = new HashMap<>();
  private Keyspace keys;
  private String replicationId;
  private int promotions;
  private long evictedKeys;
  private boolean strict;
  private boolean replica;
  private boolean outOfMemory;

  /** A primary. Like a real one, it begins a new history even where it has loaded a snapshot. */
  public Server(String runId, Keyspace keys) {
    this.runId = runId;
    this.keys = keys;
    this.replicationId = runId + "h0";
  }

  /** Runs a command. {@code publisher} gets each channel and message, one char to a byte. */
  public Object execute(List<byte[]> words, long nowMicros, BiConsumer<String, String> publisher) {
    String name = text(words.get(0));
    if (name.equals("INFO")) {
      return info(text(words.get(1))).getBytes(ISO_8859_1);
    }
    Lua.Script script =
        switch (name) {
          case "EVAL" -> lua.compile(words.get(1));
          case "EVALSHA" -> scripts.get(text(words.get(1)));
          default -> throw new AssertionError("The stand-in server does not model " + name);
        };
    if (script == null) {
      return new ErrorReply("NOSCRIPT No matching script. Please use EVAL.");
    }
    scripts.put(script.sha1(), script);
    int firstArgument = 3 + Integer.parseInt(text(words.get(2)));
    List<byte[]> scriptKeys = words.subList(3, firstArgument);
    return lua.run(
        script,
        scriptKeys,
        words.subList(firstArgument, words.size()),
        new Commands(this, nowMicros, publisher, strict ? setOf(scriptKeys) : null));
  }

  /** From now on, a script fails with an error if it touches a key that is not in KEYS. */
  public Server strict() {
    strict = true;
    return this;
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
    evictedKeys++;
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

  public boolean isReplica() {
    return replica;
  }

  public boolean isOutOfMemory() {
    return outOfMemory;
  }

  private String info(String section) {
    return switch (section) {
      case "replication" ->
          "role:" + (replica ? "slave" : "master") + "\r\nmaster_replid:" + replicationId + "\r\n";
      case "stats" -> "evicted_keys:" + evictedKeys + "\r\n";
      default -> throw new AssertionError("The stand-in server does not model INFO " + section);
    };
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
