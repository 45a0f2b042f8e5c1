package dev.redlock.testkit.standin;

import java.io.ByteArrayInputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.Globals;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.compiler.LuaC;
import org.luaj.vm2.lib.BaseLib;
import org.luaj.vm2.lib.MathLib;
import org.luaj.vm2.lib.PackageLib;
import org.luaj.vm2.lib.StringLib;
import org.luaj.vm2.lib.TableLib;
import org.luaj.vm2.lib.VarArgFunction;

/** LuaJ, which is Lua 5.2, made to behave like the Lua 5.1 of Redis. It is not thread-safe. */
final class Lua {

  record Script(String sha1, LuaValue body) {}

  static final LuaValue OK = tagged("ok", "OK");

  private static final LuaString KEYS = Text.lua("KEYS");
  private static final LuaString ARGV = Text.lua("ARGV");
  private static final LuaString STATUS = Text.lua("ok");
  private static final LuaString ERR = Text.lua("err");

  private final Globals globals = new Globals();
  private final Map<ByteBuffer, Script> compiled = new HashMap<>();
  private @Nullable Commands commands;

  Lua() {
    LuaC.install(globals);
    List.of(new BaseLib(), new PackageLib(), new TableLib(), new StringLib(), new MathLib())
        .forEach(globals::load);
    globals.set("unpack", globals.get("table").get("unpack"));
    globals.get("string").set("format", function(Lua::format));
    LuaTable redis = new LuaTable();
    redis.set("call", function(this::call));
    redis.set("pcall", function(this::callProtected));
    redis.set("error_reply", function(message -> tagged("err", message.tojstring(1))));
    redis.set("sha1hex", function(text -> Text.lua(sha1(Text.bytes(text.checkstring(1))))));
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

  /** The reply of a scan. */
  static LuaValue page(long cursor, Collection<LuaString> values) {
    return LuaValue.listOf(new LuaValue[] {text(cursor), listOf(values)});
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
        ByteBuffer.wrap(source),
        key ->
            new Script(
                sha1(source),
                globals.load(new ByteArrayInputStream(source), "script", "t", globals)));
  }

  @Nullable Object run(Script script, List<byte[]> keys, List<byte[]> arguments, Commands server) {
    commands = server;
    globals.rawset(KEYS, table(keys));
    globals.rawset(ARGV, table(arguments));
    return replyOf(script.body()::call);
  }

  /** Runs a command that a client sent outside any script. */
  static @Nullable Object runCommand(String name, List<byte[]> words, Commands server) {
    LuaTable command = table(words);
    command.rawset(1, Text.lua(name));
    return replyOf(() -> server.call(command.unpack()));
  }

  private static @Nullable Object replyOf(Supplier<LuaValue> work) {
    try {
      return reply(work.get());
    } catch (LuaError e) {
      LuaValue error = e.getMessageObject();
      return new ErrorReply(error.istable() ? error.get(ERR).tojstring() : "ERR " + error);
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

  /** LuaJ's own ignores precision and width. This one knows text and whole numbers only. */
  private static Varargs format(Varargs arguments) {
    String pattern = Text.of(arguments.checkstring(1));
    StringBuilder text = new StringBuilder();
    int next = 2;
    for (int i = 0; i < pattern.length(); i++) {
      if (pattern.charAt(i) != '%') {
        text.append(pattern.charAt(i));
        continue;
      }
      int start = i++;
      while (!Character.isLetter(pattern.charAt(i))) {
        i++;
      }
      text.append(format(pattern.substring(start, i + 1), arguments.arg(next++)));
    }
    return Text.lua(text.toString());
  }

  private static String format(String specifier, LuaValue value) {
    return switch (specifier) {
      case "%s" -> Text.of(value.checkstring());
      case "%d" -> Long.toString((long) value.checkdouble());
      case "%.0f" -> Long.toString((long) Math.rint(value.checkdouble()));
      case "%013.0f", "%016.0f" -> {
        int width = Integer.parseInt(specifier.substring(2, 4));
        String digits = format("%.0f", value);
        yield "0".repeat(Math.max(0, width - digits.length())) + digits;
      }
      default -> throw new AssertionError("The stand-in server lacks the format " + specifier);
    };
  }

  private static @Nullable Object reply(LuaValue value) {
    return switch (value.type()) {
      case LuaValue.TNUMBER -> (Object) value.tolong();
      case LuaValue.TSTRING -> Text.bytes(value.checkstring());
      case LuaValue.TTABLE -> {
        if (!value.rawget(ERR).isnil()) {
          yield new ErrorReply(value.rawget(ERR).tojstring());
        }
        yield value.rawget(STATUS).isnil() ? list(value) : reply(value.rawget(STATUS));
      }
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
