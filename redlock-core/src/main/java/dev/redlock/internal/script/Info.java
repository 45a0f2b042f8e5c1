package dev.redlock.internal.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/** The text of an INFO reply. */
public record Info(String text) {

  /** Reads a bulk reply. */
  public static Info of(Object reply) {
    return new Info(new String((byte[]) reply, ISO_8859_1));
  }

  /** A field's value, or empty if the server has none. */
  public String get(String field) {
    int name = text.indexOf(field);
    while (name >= 0) {
      int colon = name + field.length();
      if ((name == 0 || text.charAt(name - 1) == '\n') && text.startsWith(":", colon)) {
        int end = text.indexOf('\r', colon);
        return text.substring(colon + 1, end < 0 ? text.length() : end);
      }
      name = text.indexOf(field, colon);
    }
    return "";
  }
}
