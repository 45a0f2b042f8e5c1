package dev.redlock.testkit.standin;

import dev.redlock.testkit.standin.Keyspace.Entry;
import java.util.ArrayList;
import java.util.List;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/** The commands on strings, and on keys of any type. */
final class KeyCommands {

  private KeyCommands() {}

  static LuaValue exists(Request request) {
    return request.count(2, 1, i -> request.entry(i) != null);
  }

  static LuaValue type(Request request) {
    Entry entry = request.entry(2);
    return Lua.tagged("ok", entry == null ? "none" : entry.type());
  }

  /** Returns every match in one page, which Redis may do too. */
  static LuaValue scan(Request request) {
    Glob glob = new Glob(request.option("MATCH", 3, "*"));
    Glob type = new Glob(request.option("TYPE", 3, "*"));
    Keyspace keys = request.context().keys();
    List<LuaString> found = new ArrayList<>();
    for (Keyspace.Key key : keys.sweep(request.nowMillis())) {
      LuaString name = Text.lua(key.name());
      Entry entry = keys.find(name, request.nowMillis());
      if (entry != null && glob.matches(key.name()) && type.matches(entry.type())) {
        found.add(name);
      }
    }
    return Lua.page(0, found);
  }

  static LuaValue timeLeft(Request request) {
    Entry entry = request.entry(2);
    if (entry == null) {
      return LuaValue.valueOf(-2);
    }
    long left = entry.expiry == Keyspace.NEVER ? -1 : entry.expiry - request.nowMillis();
    return LuaValue.valueOf((double) left);
  }

  static LuaValue delete(Request request) {
    return request.count(
        2,
        1,
        i -> {
          boolean existed = request.entry(i) != null;
          request.context().keys().remove(request.word(i));
          return existed;
        });
  }

  static LuaValue expireIn(Request request) {
    return expire(request, request.nowMillis() + request.number(3));
  }

  static LuaValue expireAt(Request request) {
    return expire(request, request.number(3));
  }

  private static LuaValue expire(Request request, long expiry) {
    // Redis 6.2 has no options here, so the script must use none.
    if (request.size() > 3) {
      throw request.notModelled();
    }
    Entry entry = request.entry(2);
    if (entry == null) {
      return LuaValue.ZERO;
    }
    entry.expiry = expiry;
    request.deleteKeyIf(expiry <= request.nowMillis());
    return LuaValue.ONE;
  }

  static LuaValue get(Request request) {
    return Lua.orNil(request.value(LuaString.class));
  }

  static LuaValue getMany(Request request) {
    return request.each(
        2,
        i -> {
          Entry entry = request.entry(i);
          return entry != null && entry.value instanceof LuaString text ? text : LuaValue.FALSE;
        });
  }

  static LuaValue set(Request request) {
    Entry earlier = request.entry(2);
    long expiry = Keyspace.NEVER;
    boolean allowed = true;
    for (int i = 4; i <= request.size(); i++) {
      switch (request.text(i)) {
        case "NX" -> allowed = earlier == null;
        case "XX" -> allowed = earlier != null;
        case "KEEPTTL" -> expiry = earlier == null ? Keyspace.NEVER : earlier.expiry;
        case "PX" -> expiry = request.nowMillis() + positive(request.number(++i));
        case "PXAT" -> expiry = positive(request.number(++i));
        default -> throw request.notModelled();
      }
    }
    if (!allowed) {
      return LuaValue.FALSE;
    }
    request.context().keys().put(request.word(2), request.word(3), expiry);
    return Lua.OK;
  }

  private static long positive(long time) {
    if (time <= 0) {
      throw Lua.error("ERR invalid expire time in 'set' command");
    }
    return time;
  }
}
