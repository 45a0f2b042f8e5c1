package dev.redlock.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;

/** The supported databases. */
enum Dialect {
  POSTGRESQL,
  MYSQL,
  H2;

  /** Costs no round trip: drivers know the product from the handshake. */
  static Dialect of(Connection connection) throws SQLException {
    String product = connection.getMetaData().getDatabaseProductName();
    return switch (product) {
      case "PostgreSQL" -> POSTGRESQL;
      case "MySQL", "MariaDB" -> MYSQL;
      case "H2" -> H2;
      default ->
          throw new SQLFeatureNotSupportedException(
              "redlock-jdbc supports PostgreSQL, MySQL, MariaDB and H2, but this is "
                  + product
                  + ". Use one of those, or check the token in your own statements with the"
                  + " single-column recipe in docs/sql.md");
    };
  }
}
