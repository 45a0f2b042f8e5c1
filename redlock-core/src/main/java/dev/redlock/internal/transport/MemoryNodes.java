package dev.redlock.internal.transport;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.transport.NodeUri.Address;
import dev.redlock.internal.transport.NodeUri.UserInfo;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * The node of a {@code memory:} URI. The test kit runs it inside this JVM, behind a socket that
 * speaks Redis's protocol, so the rest of the client treats it like any server.
 */
final class MemoryNodes {

  /** No real address has this port. */
  static final int PORT = 0;

  private static final String PROVIDER = "dev.redlock.testkit.standin.MemorySockets";

  /** With only digits behind the colon, the text is a host named "memory" and its port. */
  private static final Pattern URI = Pattern.compile("(?i)memory:(?!\\d+(?:/\\d*)?$)(?://)?(.*)");

  private MemoryNodes() {}

  /** Returns the node if one of a list's entries is a {@code memory:} URI, and otherwise null. */
  static @Nullable NodeUri find(List<String> entries) {
    // Between two separators of a password, the same text is no URI.
    boolean hasPassword = entries.stream().anyMatch(entry -> entry.contains("@"));
    for (String entry : hasPassword ? entries.subList(0, 1) : entries) {
      Matcher uri = URI.matcher(entry);
      if (uri.matches()) {
        if (entries.size() > 1) {
          throw new IllegalArgumentException(
              "memory: must be the only node, because other processes cannot see its vote");
        }
        if (!uri.group(1).matches("[\\w.-]*")) {
          throw new IllegalArgumentException(
              "Write memory: alone, or with a name of letters, digits, '.', '_' and '-' behind it");
        }
        Address address = new Address("memory:" + uri.group(1).toLowerCase(Locale.ROOT), PORT);
        return new NodeUri(List.of(address), false, true, UserInfo.NONE, 0, null, false);
      }
    }
    return null;
  }

  static Socket connect(Address address) throws NodeException, IOException {
    return ServiceLoader.load(SocketFactory.class, MemoryNodes.class.getClassLoader()).stream()
        .filter(provider -> provider.type().getName().equals(PROVIDER))
        .findFirst()
        .orElseThrow(() ->
            new NodeException(
                State.UNSUPPORTED,
                "needs the test kit; add the dependency dev.redlock:redlock-testkit, in the"
                    + " same version as redlock-core"))
        .get()
        .createSocket(address.host(), PORT);
  }
}
