package dev.redlock.testkit.standin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import org.luaj.vm2.LuaString;

/** Conversions that keep each byte. LuaJ's own assume UTF-8. */
final class Text {

  private Text() {}

  static String of(LuaString text) {
    return new String(text.m_bytes, text.m_offset, text.m_length, ISO_8859_1);
  }

  static LuaString lua(String text) {
    return LuaString.valueUsing(text.getBytes(ISO_8859_1));
  }

  static byte[] bytes(LuaString text) {
    return Arrays.copyOfRange(text.m_bytes, text.m_offset, text.m_offset + text.m_length);
  }
}
