package dev.redlock.jdbc.internal;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.Optional;

/** The supported databases. */
public enum Dialect {
  POSTGRESQL,
  MYSQL,
  H2;

  /**
   * Returns empty for any other database. It costs no round trip, because drivers know the product
   * from the handshake.
   */
  public static Optional<Dialect> find(Connection connection) throws SQLException {
    return switch (product(connection)) {
      case "PostgreSQL" -> Optional.of(POSTGRESQL);
      case "MySQL", "MariaDB" -> Optional.of(MYSQL);
      case "H2" -> Optional.of(H2);
      default -> Optional.empty();
    };
  }

  /** Works like {@link #find}, but refuses any other database. */
  public static Dialect of(Connection connection) throws SQLException {
    Optional<Dialect> dialect = find(connection);
    if (dialect.isEmpty()) {
      throw new SQLFeatureNotSupportedException(
          "redlock-jdbc supports PostgreSQL, MySQL, MariaDB and H2, but this is "
              + product(connection)
              + ". Use one of those, or check the token in your own statements with the"
              + " single-column recipe in docs/sql.md");
    }
    return dialect.get();
  }

  private static String product(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseProductName();
  }
}
