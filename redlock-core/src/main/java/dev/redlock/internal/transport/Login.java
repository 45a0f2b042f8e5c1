package dev.redlock.internal.transport;

import dev.redlock.Credentials;
import dev.redlock.NodeStatus.State;
import dev.redlock.internal.runtime.Log;
import dev.redlock.internal.transport.NodeUri.UserInfo;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The credentials of one node: fixed ones, or those that the user's supplier gave last. */
final class Login {

  private final UserInfo written;
  private final @Nullable Supplier<Credentials> supplier;
  private volatile UserInfo latest;
  private volatile boolean failing;

  /** A password in the node's URI comes before the supplier. */
  Login(UserInfo written, @Nullable Supplier<Credentials> supplier) {
    this.written = written;
    this.supplier = written.password() == null ? supplier : null;
    this.latest = written;
  }

  /** Asks the supplier, so that live connections get new credentials before theirs expire. */
  void refresh() {
    try {
      ask();
    } catch (NodeException _) {
      // No connection has signed in yet, and each attempt to connect reports this.
    }
  }

  /** Returns the credentials without asking the supplier. */
  UserInfo latest() {
    return latest;
  }

  /** Asks the supplier. If it fails, its last answer is used, which is probably still good. */
  UserInfo ask() throws NodeException {
    if (supplier == null) {
      return latest;
    }
    try {
      Credentials supplied = supplier.get();
      latest = new UserInfo(supplied.username(), supplied.password()).or(written);
      failing = false;
    } catch (Exception e) {
      // The message is left out: that of a parser, for example, may quote the secret.
      String problem =
          "the supplier of credentials returned null or threw " + e.getClass().getName();
      if (latest.password() == null) {
        throw new NodeException(State.DENIED, "has no password yet: " + problem);
      }
      if (!failing) {
        Log.LOG.warn("The last credentials stay in use, because {}", problem);
      }
      failing = true;
    }
    return latest;
  }
}
