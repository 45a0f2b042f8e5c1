package dev.redlock.jdbc;

import dev.redlock.internal.Text;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Runs statements on the tables of one prefix. The statements use the default table names.
 *
 * @param timeoutSeconds gives the query timeout of each statement
 */
record Sql(String tablePrefix, IntSupplier timeoutSeconds) {
  static final String DEFAULT_PREFIX = "redlock_";

  private static final int NO_TIMEOUT = 0;
  private static final Pattern PREFIX = Pattern.compile("([A-Za-z_]\\w*\\.)?[A-Za-z_]\\w{0,49}");
  private static final String DUPLICATE_KEY = "23505";

  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  Sql(String tablePrefix) {
    this(tablePrefix, () -> NO_TIMEOUT);
    if (!PREFIX.matcher(tablePrefix).matches()) {
      throw new IllegalArgumentException(
          "A table prefix is up to 50 letters, digits and underscores, after an optional schema,"
              + " such as billing.redlock_, but this is '"
              + Text.printable(tablePrefix)
              + "'");
    }
  }

  String named(String statement) {
    return statement.replace(DEFAULT_PREFIX, tablePrefix);
  }

  int update(Connection connection, String statement, @Nullable Object... values)
      throws SQLException {
    try (PreparedStatement prepared = connection.prepareStatement(named(statement))) {
      setUp(prepared, values);
      return prepared.executeUpdate();
    }
  }

  <T> List<T> query(
      Connection connection, RowReader<T> reader, String statement, @Nullable Object... values)
      throws SQLException {
    try (PreparedStatement prepared = connection.prepareStatement(named(statement))) {
      setUp(prepared, values);
      try (ResultSet rows = prepared.executeQuery()) {
        List<T> results = new ArrayList<>();
        while (rows.next()) {
          results.add(reader.read(rows));
        }
        return results;
      }
    }
  }

  /** Returns false for a duplicate key. Only on H2 is the transaction still usable after that. */
  boolean tryInsert(Connection connection, String statement, @Nullable Object... values)
      throws SQLException {
    try {
      update(connection, statement, values);
      return true;
    } catch (SQLException e) {
      if (DUPLICATE_KEY.equals(e.getSQLState())) {
        return false;
      }
      throw e;
    }
  }

  private void setUp(PreparedStatement statement, @Nullable Object... values) throws SQLException {
    int seconds = timeoutSeconds.getAsInt();
    if (seconds != NO_TIMEOUT) {
      statement.setQueryTimeout(seconds);
    }
    bind(statement, values);
  }

  static void bind(PreparedStatement statement, @Nullable Object... values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
  }
}
