package dev.redlock.simulator.standin;

import dev.redlock.internal.script.ServerError;
import java.io.ByteArrayInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Globals;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.VarArgFunction;
import org.luaj.vm2.lib.jse.JsePlatform;

/** LuaJ, which is Lua 5.2, dressed as the Lua 5.1 of Redis. Each thread has its own. */
final class Lua {

  record Script(String sha1, LuaValue body) {}

  static final ThreadLocal<Lua> OF_THREAD = ThreadLocal.withInitial(Lua::new);

  private static final LuaString KEYS = Text.lua("KEYS");
  private static final LuaString ARGV = Text.lua("ARGV");
  private static final LuaString ERR = Text.lua("err");

  private final Globals globals = JsePlatform.standardGlobals();
  private final IdentityHashMap<byte[], Script> compiled = new IdentityHashMap<>();
  private @Nullable Commands commands;

  private Lua() {
    globals.set("unpack", globals.get("table").get("unpack"));
    globals.get("string").set("format", function(Lua::format));
    LuaTable redis = new LuaTable();
    redis.set("call", function(this::call));
    redis.set("pcall", function(this::callProtected));
    redis.set("error_reply", function(message -> tagged("err", message.tojstring(1))));
    globals.set("redis", redis);
  }

  static LuaTable tagged(String tag, String message) {
    LuaTable table = new LuaTable();
    table.set(tag, message);
    return table;
  }

  static LuaError error(String message) {
    return new LuaError(tagged("err", message));
  }

  static LuaValue listOf(Collection<LuaString> values) {
    return LuaValue.listOf(values.toArray(new LuaValue[0]));
  }

  /** A script sees a nil reply as false. */
  static LuaValue orNil(@Nullable LuaString value) {
    return value == null ? LuaValue.FALSE : value;
  }

  static LuaString text(long number) {
    return Text.lua(Long.toString(number));
  }

  Script compile(byte[] source) {
    return compiled.computeIfAbsent(
        source,
        text ->
            new Script(
                sha1(text), globals.load(new ByteArrayInputStream(text), "script", "t", globals)));
  }

  /** Returns a long, bytes, a {@link ServerError}, or a list of those and nulls. */
  Object run(Script script, List<byte[]> keys, List<byte[]> arguments, Commands server) {
    commands = server;
    globals.rawset(KEYS, table(keys));
    globals.rawset(ARGV, table(arguments));
    try {
      return Objects.requireNonNullElse(reply(script.body().call()), List.of());
    } catch (LuaError e) {
      LuaValue error = e.getMessageObject();
      return new ServerError(error.istable() ? error.get(ERR).tojstring() : "ERR " + error);
    }
  }

  private Varargs call(Varargs words) {
    return Objects.requireNonNull(commands).call(words);
  }

  private Varargs callProtected(Varargs words) {
    try {
      return call(words);
    } catch (LuaError e) {
      return e.getMessageObject();
    }
  }

  /** LuaJ's own ignores precision and width. This one knows whole numbers only. */
  private static Varargs format(Varargs arguments) {
    String pattern = arguments.tojstring(1);
    String digits = Long.toString((long) Math.rint(arguments.checkdouble(2)));
    return switch (pattern) {
      case "%.0f", "%d" -> Text.lua(digits);
      case "%016.0f", "%016d" -> Text.lua("0".repeat(Math.max(0, 16 - digits.length())) + digits);
      default -> throw new AssertionError("The stand-in server lacks the format " + pattern);
    };
  }

  private static @Nullable Object reply(LuaValue value) {
    return switch (value.type()) {
      case LuaValue.TNUMBER -> (Object) value.tolong();
      case LuaValue.TSTRING -> Text.bytes(value.checkstring());
      case LuaValue.TTABLE ->
          value.rawget(ERR).isnil() ? list(value) : new ServerError(value.get(ERR).tojstring());
      default -> value.toboolean() ? (Object) 1L : null;
    };
  }

  private static List<@Nullable Object> list(LuaValue table) {
    List<@Nullable Object> list = new ArrayList<>();
    for (int i = 1; !table.rawget(i).isnil(); i++) {
      list.add(reply(table.rawget(i)));
    }
    return list;
  }

  private static LuaTable table(List<byte[]> words) {
    LuaTable table = new LuaTable(words.size(), 0);
    for (int i = 0; i < words.size(); i++) {
      table.rawset(i + 1, LuaString.valueUsing(words.get(i)));
    }
    return table;
  }

  private static LuaValue function(UnaryOperator<Varargs> body) {
    return new VarArgFunction() {
      @Override
      public Varargs invoke(Varargs arguments) {
        return body.apply(arguments);
      }
    };
  }

  private static String sha1(byte[] source) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(source));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
