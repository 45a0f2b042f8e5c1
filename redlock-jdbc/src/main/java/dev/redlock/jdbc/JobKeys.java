package dev.redlock.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.Text;

/** The rules for a job's key. */
final class JobKeys {
  private static final int MAX_KEY_BYTES = 900;

  private JobKeys() {}

  static String checked(String key) {
    if (key.isBlank()) {
      throw new IllegalArgumentException("A job's key must not be blank");
    }
    if (key.length() > MAX_KEY_BYTES || key.getBytes(UTF_8).length > MAX_KEY_BYTES) {
      throw new IllegalArgumentException(
          "A job's key may have " + MAX_KEY_BYTES + " bytes in UTF-8 at most. Use a hash of it");
    }
    // Half a surrogate pair would be stored as '?', and so be taken for another key.
    if (!UTF_8.newEncoder().canEncode(key)) {
      throw new IllegalArgumentException(
          "A job's key must be valid Unicode: " + Text.printable(key));
    }
    return key;
  }
}
