package dev.redlock.testkit.standin;

import static dev.redlock.testkit.standin.Lua.error;

import dev.redlock.testkit.standin.Keyspace.Entry;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;

/** One command's words, and the keys that they name. Word 1 is the command, and word 2 its key. */
record Request(Varargs words, Commands context) {

  int size() {
    return words.narg();
  }

  long nowMillis() {
    return context.nowMicros() / 1000;
  }

  LuaString word(int index) {
    LuaValue word = words.arg(index);
    return switch (word.type()) {
      case LuaValue.TSTRING -> (LuaString) word;
      case LuaValue.TNUMBER -> Lua.text(number(index));
      default -> throw error("ERR Lua redis lib command arguments must be strings or integers");
    };
  }

  String text(int index) {
    return Text.of(word(index));
  }

  long number(int index) {
    LuaValue number = words.arg(index).tonumber();
    if (!number.islong()) {
      throw notModelled();
    }
    return number.tolong();
  }

  /** The value of a named option, among those that stand in pairs from word {@code from} on. */
  String option(String name, int from, String otherwise) {
    for (int i = from; i < size(); i += 2) {
      if (text(i).equals(name)) {
        return text(i + 1);
      }
    }
    return otherwise;
  }

  void needsPairsFrom(int first) {
    requireArity(size() > first && (size() - first) % 2 == 1);
  }

  /** Redis refuses a command whose list of keys, fields or members is empty. */
  private void requireArity(boolean fits) {
    if (!fits) {
      throw error("ERR wrong number of arguments for '" + text(1) + "' command");
    }
  }

  @Nullable Entry entry(int index) {
    return context.keys().find(context.declared(word(index)), nowMillis());
  }

  /** The value of the command's key, or null if the key is missing. */
  <T> @Nullable T value(Class<T> type) {
    Entry entry = entry(2);
    if (entry != null && !type.isInstance(entry.value)) {
      throw error("WRONGTYPE Operation against a key holding the wrong kind of value");
    }
    return entry == null ? null : type.cast(entry.value);
  }

  /** The collection under the command's key, or an empty one that is not stored. */
  <T> T read(Class<T> type, Supplier<T> empty) {
    T value = value(type);
    return value == null ? empty.get() : value;
  }

  /** The collection under the command's key, which is created if it is missing. */
  <T> T write(Class<T> type, Supplier<T> empty) {
    T value = value(type);
    if (value == null) {
      value = empty.get();
      context.keys().put(word(2), value, Keyspace.NEVER);
    }
    return value;
  }

  void deleteKeyIf(boolean condition) {
    if (condition) {
      context.keys().remove(word(2));
    }
  }

  /** Counts the positions from {@code from} on, in steps of {@code stride}, that pass the test. */
  LuaValue count(int from, int stride, IntPredicate counts) {
    requireArity(size() >= from);
    int count = 0;
    for (int i = from; i <= size(); i += stride) {
      count += counts.test(i) ? 1 : 0;
    }
    return LuaValue.valueOf(count);
  }

  /** A list with one reply for each word from {@code from} on. */
  LuaValue each(int from, IntFunction<LuaValue> reply) {
    requireArity(size() >= from);
    LuaValue[] replies = new LuaValue[size() - from + 1];
    for (int i = 0; i < replies.length; i++) {
      replies[i] = reply.apply(from + i);
    }
    return LuaValue.listOf(replies);
  }

  /** An {@link AssertionError}, because Lua's pcall cannot swallow one. */
  AssertionError notModelled() {
    return new AssertionError("The stand-in server does not model " + words);
  }
}
