package dev.redlock.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Where things are stored. This is a stored format: it changes only with a migration. */
public final class Keys {

  /** Never part of UTF-8, so no lock's key contains it. */
  private static final byte MARK = (byte) 0xFF;

  private static final int COUNTERS = 16_384;

  private static final byte[] QUEUE = suffix("queue");
  private static final byte[] ALIVE = suffix("alive");
  private static final List<byte[]> OTHER_HELPERS =
      List.of(suffix("fair"), suffix("seats"), suffix("expiries"));

  private final byte[] prefix;
  private final byte[] state;
  private final byte[] revoked;

  /** The keys under {@code prefix}. */
  public Keys(String prefix) {
    this.prefix = prefix.getBytes(UTF_8);
    this.state = internal("state");
    this.revoked = internal("revoked");
  }

  /** The node's state hash. */
  public byte[] state() {
    return state.clone();
  }

  /** The channel on which one client is woken. */
  public byte[] channel(String clientId) {
    return internal("wake:" + clientId);
  }

  /** A lock's key. */
  public byte[] lock(byte[] name) {
    return join(prefix, name);
  }

  /** An HSCAN pattern for the records in the state hash. */
  public static byte[] recordPattern() {
    return new byte[] {MARK, '*'};
  }

  /** The name that a field of the state hash records a hold of, or null if it does not. */
  public @Nullable String nameOfRecord(byte[] field) {
    return field.length > 1 + prefix.length
        ? nameOf(Arrays.copyOfRange(field, 1, field.length))
        : null;
  }

  byte[] revoked() {
    return revoked;
  }

  static byte[] queue(byte[] key) {
    return join(key, QUEUE);
  }

  /**
   * Adds a lock's other helper keys: {@code all}, or the one that an uncontended mutex may touch.
   */
  static void addHelpers(byte[] key, boolean all, List<byte[]> out) {
    out.add(join(key, ALIVE));
    if (all) {
      OTHER_HELPERS.forEach(suffix -> out.add(join(key, suffix)));
    }
  }

  /** A SCAN pattern for everything under the prefix, which stays plain text in it. */
  public byte[] pattern() {
    ByteArrayOutputStream pattern = new ByteArrayOutputStream();
    for (byte b : prefix) {
      if ("*?[]\\".indexOf(b) >= 0) {
        pattern.write('\\');
      }
      pattern.write(b);
    }
    pattern.write('*');
    return pattern.toByteArray();
  }

  /** The name of a key under the prefix, or null if it is not a lock's key. */
  public @Nullable String nameOf(byte[] key) {
    String name = new String(key, prefix.length, key.length - prefix.length, UTF_8);
    return Arrays.equals(lock(name.getBytes(UTF_8)), key) ? name : null;
  }

  /** The field of the state hash that counts a name's tokens. */
  public static int counter(byte[] name) {
    CRC32 crc = new CRC32();
    crc.update(name);
    return (int) (crc.getValue() % COUNTERS);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Keys that && Arrays.equals(prefix, that.prefix);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(prefix);
  }

  private byte[] internal(String name) {
    return lock(suffix(name));
  }

  private static byte[] suffix(String role) {
    byte[] suffix = (' ' + role).getBytes(UTF_8);
    suffix[0] = MARK;
    return suffix;
  }

  private static byte[] join(byte[] first, byte[] second) {
    byte[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }
}
