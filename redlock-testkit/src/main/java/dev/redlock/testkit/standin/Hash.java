package dev.redlock.testkit.standin;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;

/**
 * A hash in the order of insertion. A field keeps its position, which serves as a cursor, so a scan
 * misses nothing while other fields come and go.
 */
final class Hash {

  record Field(LuaString name, LuaString value, long position) {}

  private final Map<LuaString, Field> byName = new HashMap<>();
  private final NavigableMap<Long, Field> byPosition = new TreeMap<>();
  private long lastPosition;

  Hash copy() {
    Hash copy = new Hash();
    copy.byName.putAll(byName);
    copy.byPosition.putAll(byPosition);
    copy.lastPosition = lastPosition;
    return copy;
  }

  int size() {
    return byName.size();
  }

  @Nullable LuaString get(LuaString name) {
    Field field = byName.get(name);
    return field == null ? null : field.value();
  }

  /** Returns true if the field is new. */
  boolean put(LuaString name, LuaString value) {
    Field earlier = byName.get(name);
    Field field = new Field(name, value, earlier == null ? ++lastPosition : earlier.position());
    byName.put(name, field);
    byPosition.put(field.position(), field);
    return earlier == null;
  }

  boolean remove(LuaString name) {
    Field field = byName.remove(name);
    return field != null && byPosition.remove(field.position()) != null;
  }

  Collection<Field> from(long position) {
    return byPosition.tailMap(position).values();
  }
}
