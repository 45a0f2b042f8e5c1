package dev.redlock.testkit.standin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The server's side of RESP2, the wire format of Redis. */
final class Resp {

  private Resp() {}

  /** Takes one command from {@code bytes}. Returns null, and takes nothing, if it is incomplete. */
  static @Nullable List<byte[]> readCommand(ByteBuffer bytes) {
    int start = bytes.position();
    try {
      List<byte[]> words = new ArrayList<>();
      for (int left = readLength(bytes); left > 0; left--) {
        byte[] word = new byte[readLength(bytes)];
        bytes.get(word).getShort(); // The line end follows the word.
        words.add(word);
      }
      return words;
    } catch (BufferUnderflowException e) {
      bytes.position(start);
      return null;
    }
  }

  static byte[] encode(@Nullable Object reply) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    write(reply, out);
    return out.toByteArray();
  }

  private static int readLength(ByteBuffer bytes) {
    bytes.get(); // '*' or '$'
    int length = 0;
    for (byte digit = bytes.get(); digit != '\r'; digit = bytes.get()) {
      length = 10 * length + digit - '0';
    }
    bytes.get();
    return length;
  }

  private static void write(@Nullable Object reply, ByteArrayOutputStream out) {
    switch (reply) {
      case null -> line("$-1", out);
      case List<?> list -> {
        line("*" + list.size(), out);
        list.forEach(element -> write(element, out));
      }
      case String text -> write(text.getBytes(ISO_8859_1), out);
      case byte[] bytes -> {
        line("$" + bytes.length, out);
        out.writeBytes(bytes);
        line("", out);
      }
      case ErrorReply error -> line("-" + error.message().replaceAll("\\R", " "), out);
      default -> line(":" + reply, out);
    }
  }

  private static void line(String text, ByteArrayOutputStream out) {
    out.writeBytes((text + "\r\n").getBytes(ISO_8859_1));
  }
}
