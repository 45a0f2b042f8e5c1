package dev.redlock.testkit.standin;

import dev.redlock.testkit.standin.Hash.Field;
import java.util.ArrayList;
import java.util.List;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/** The commands on hashes. */
final class HashCommands {

  private HashCommands() {}

  static LuaValue get(Request request) {
    return Lua.orNil(read(request).get(request.word(3)));
  }

  static LuaValue getMany(Request request) {
    Hash hash = read(request);
    return request.each(3, i -> Lua.orNil(hash.get(request.word(i))));
  }

  static LuaValue getAll(Request request) {
    List<LuaString> shown = new ArrayList<>();
    for (Field field : read(request).from(0)) {
      shown.add(field.name());
      shown.add(field.value());
    }
    return Lua.listOf(shown);
  }

  static LuaValue exists(Request request) {
    return read(request).get(request.word(3)) == null ? LuaValue.ZERO : LuaValue.ONE;
  }

  static LuaValue size(Request request) {
    return LuaValue.valueOf(read(request).size());
  }

  static LuaValue names(Request request) {
    return Lua.listOf(read(request).from(0).stream().map(Field::name).toList());
  }

  /** As in Redis, COUNT limits the fields that are looked at, and MATCH filters them afterwards. */
  static LuaValue scan(Request request) {
    Glob glob = new Glob(request.option("MATCH", 4, "*"));
    long count = Long.parseLong(request.option("COUNT", 4, "10"));
    List<LuaString> shown = new ArrayList<>();
    long cursor = 0;
    for (Field field : read(request).from(request.number(3))) {
      if (count-- == 0) {
        cursor = field.position();
        break;
      }
      if (glob.matches(Text.of(field.name()))) {
        shown.add(field.name());
        shown.add(field.value());
      }
    }
    return Lua.page(cursor, shown);
  }

  static LuaValue set(Request request) {
    request.needsPairsFrom(3);
    Hash hash = request.write(Hash.class, Hash::new);
    return request.count(3, 2, i -> hash.put(request.word(i), request.word(i + 1)));
  }

  static LuaValue setIfMissing(Request request) {
    return read(request).get(request.word(3)) == null ? set(request) : LuaValue.ZERO;
  }

  static LuaValue delete(Request request) {
    Hash hash = read(request);
    LuaValue removed = request.count(3, 1, i -> hash.remove(request.word(i)));
    request.deleteKeyIf(hash.size() == 0);
    return removed;
  }

  private static Hash read(Request request) {
    return request.read(Hash.class, Hash::new);
  }
}
