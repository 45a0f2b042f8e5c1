package dev.redlock.internal.protocol;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes and reads owners: {@code host/pid/client/serial/milliseconds}, the last two in base 36. */
public final class Owners {

  /** What an owner says of its holder. */
  public record Origin(String host, long pid, long sinceMillis) {}

  private static final int RADIX = 36;

  private final String clientId;
  private final String prefix;
  private long serial;

  /** {@code clientId} is 16 random letters, digits, '-' or '_', and is what makes owners unique. */
  public Owners(String host, long pid, String clientId) {
    this.clientId = clientId;
    this.prefix = host.substring(0, Math.min(host.length(), 64)) + '/' + pid + '/' + clientId + '/';
  }

  /** Reads an owner, with or without its token. Null for another kind of client's value. */
  public static @Nullable Origin originOf(String owner) {
    Matcher parts = Syntax.OWNER.matcher(owner);
    return parts.matches()
        ? new Origin(
            parts.group(1), Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3), RADIX))
        : null;
  }

  String newOwner(long wallMicros) {
    return prefix + Long.toString(++serial, RADIX) + '/' + Long.toString(wallMicros / 1000, RADIX);
  }

  String newWaiterId(LockSpec spec) {
    char kind =
        switch (spec.mode()) {
          case EXCLUSIVE -> spec.fair() ? 'f' : 'x';
          case READ -> 'r';
          case PERMIT -> 'p';
        };
    return kind + clientId + Long.toString(++serial, RADIX);
  }

  private static final class Syntax {
    static final Pattern OWNER =
        Pattern.compile("(.*)/(\\d{1,18})/[\\w-]{16}/[0-9a-z]+/(-?[0-9a-z]{1,11})(?:#\\d{16})?");
  }
}
