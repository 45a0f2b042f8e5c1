package dev.redlock.testkit.standin;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;

/** A server's keys. As in Redis, a key lives through the millisecond of its expiry. */
public final class Keyspace {

  /** The expiry of a key that has none. */
  public static final long NEVER = Long.MAX_VALUE;

  /** A string, a {@link Hash} or a {@link SortedSet}, and its expiry in milliseconds. */
  static final class Entry {
    final Object value;
    long expiry;

    Entry(Object value, long expiry) {
      this.value = value;
      this.expiry = expiry;
    }

    String type() {
      return switch (value) {
        case Hash _ -> "hash";
        case SortedSet _ -> "zset";
        default -> "string";
      };
    }
  }

  /** A key as seen from outside. */
  public record Key(String name, long expiry) {}

  private final Map<LuaString, Entry> entries = new LinkedHashMap<>();
  private long expired;

  /** What a snapshot or a replica would hold. */
  public Keyspace copy() {
    Keyspace copy = new Keyspace();
    entries.forEach((key, entry) -> {
      Object value =
          switch (entry.value) {
            case Hash hash -> hash.copy();
            case SortedSet set -> set.copy();
            default -> entry.value;
          };
      copy.put(key, value, entry.expiry);
    });
    return copy;
  }

  /** Drops what has expired, as a server does in the background, and returns the rest. */
  public List<Key> sweep(long nowMillis) {
    int before = entries.size();
    entries.values().removeIf(entry -> entry.expiry < nowMillis);
    expired += before - entries.size();
    return entries.entrySet().stream()
        .map(entry -> new Key(Text.of(entry.getKey()), entry.getValue().expiry))
        .toList();
  }

  @Nullable Entry find(LuaString key, long nowMillis) {
    Entry entry = entries.get(key);
    if (entry != null && entry.expiry < nowMillis) {
      entries.remove(key);
      expired++;
      return null;
    }
    return entry;
  }

  long expiredKeys() {
    return expired;
  }

  void put(LuaString key, Object value, long expiry) {
    entries.put(key, new Entry(value, expiry));
  }

  void remove(LuaString key) {
    entries.remove(key);
  }
}
