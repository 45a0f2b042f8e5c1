package dev.redlock;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a client signs in with. See {@link RedlockBuilder#credentials}.
 *
 * @param username the ACL user, or null for the user that the URI or the builder names
 * @param password the password or access token, which {@link #toString} never shows
 */
public record Credentials(@Nullable String username, String password) {

  /** An empty user name means the same as null. */
  public Credentials {
    Objects.requireNonNull(password, "password");
    username = username == null || username.isEmpty() ? null : username;
  }

  /** Returns a password without a user name. */
  public static Credentials of(String password) {
    return new Credentials(null, password);
  }

  /** Returns a user name with its password. */
  public static Credentials of(@Nullable String username, String password) {
    return new Credentials(username, password);
  }

  @Override
  public String toString() {
    return "Credentials[username=" + username + "]";
  }
}
