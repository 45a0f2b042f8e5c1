package dev.redlock.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.protocol.Times;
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
          + " +pttl +pexpire +hget +hmget +hscan +hset +hdel +zadd +zrem +zcard +zscore"
          + " +zrange +zrangebyscore +zremrangebyscore";

  private static final String CONSTANTS =
      "local FORMAT, ENDORSEMENT_MILLIS = '1', " + Times.ENDORSEMENT / Times.MILLI + "\n";

  static final byte[] SOURCE =
      join(
          List.of(
              "prelude",
              "request",
              "uncontended",
              "shared",
              "state",
              "changes",
              "holds",
              "seat-records",
              "seats",
              "queue",
              "locking",
              "upkeep",
              "inspect",
              "sweep",
              "batch"));

  private Script() {}

  static byte[] sha1() {
    return Digest.SHA1;
  }

  private static byte[] join(List<String> parts) {
    ByteArrayOutputStream source = new ByteArrayOutputStream();
    source.writeBytes(ReplyCode.luaDefinitions().getBytes(UTF_8));
    source.writeBytes(CONSTANTS.getBytes(UTF_8));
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
