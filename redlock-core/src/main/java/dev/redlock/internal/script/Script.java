package dev.redlock.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;

/** The nodes' side of the protocol: Lua files, joined into one script. */
public final class Script {

  /** Every command that a client and its script run, as the rules of an ACL user. */
  public static final String ACL_COMMANDS =
      "+eval +evalsha +info +time +select +ping +subscribe +publish +scan +exists +mget +set +del"
          + " +pttl +pexpire +pexpireat +hget +hmget +hkeys +hset +hdel +zadd +zrem +zcard +zscore"
          + " +zrange +zrangebyscore +zremrangebyscore";

  static final byte[] SOURCE =
      join(List.of("state", "keys", "seats", "queue", "upkeep", "locking", "batch"));

  private Script() {}

  static byte[] sha1() {
    return Digest.SHA1;
  }

  private static byte[] join(List<String> parts) {
    ByteArrayOutputStream source = new ByteArrayOutputStream();
    for (String part : parts) {
      try (InputStream in = Script.class.getResourceAsStream(part + ".lua")) {
        Objects.requireNonNull(in, part).transferTo(source);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return source.toByteArray();
  }

  private static final class Digest {
    static final byte[] SHA1;

    static {
      try {
        byte[] digest = MessageDigest.getInstance("SHA-1").digest(SOURCE);
        SHA1 = HexFormat.of().formatHex(digest).getBytes(UTF_8);
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
