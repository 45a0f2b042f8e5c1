package dev.redlock.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** Where things are stored. This is a stored format: it changes only with a migration. */
public final class Keys {

  /** Never part of UTF-8, so no lock's key contains it. */
  private static final byte MARK = (byte) 0xFF;

  private static final int COUNTERS = 16_384;

  private final byte[] prefix;
  private final byte[] state;

  /** The keys under {@code prefix}. */
  public Keys(String prefix) {
    this.prefix = prefix.getBytes(UTF_8);
    this.state = internal("state");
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
    byte[] key = Arrays.copyOf(prefix, prefix.length + name.length);
    System.arraycopy(name, 0, key, prefix.length, name.length);
    return key;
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

  /** The name of a key under the prefix, or null where it is not a lock's key. */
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

  private byte[] internal(String name) {
    byte[] key = lock((' ' + name).getBytes(UTF_8));
    key[prefix.length] = MARK;
    return key;
  }
}
