package dev.redlock.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import dev.redlock.testkit.ReservedPort;
import dev.redlock.testkit.SqlServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import javax.sql.DataSource;
import org.h2.tools.Server;

/** The databases under test. Each starts at its first use, and ends with the JVM. */
enum Database {
  H2("") {
    // A claim polls here, so the database does not show that it waits.
    @Override
    boolean hasWaitingClaim() {
      return Thread.getAllStackTraces().values().stream()
          .flatMap(Arrays::stream)
          .anyMatch(frame -> frame.getMethodName().equals("lockOnH2"));
    }

    @Override
    String start() throws SQLException {
      System.setProperty("h2.bindAddress", "127.0.0.1");
      try (ReservedPort port = ReservedPort.reserve()) {
        Server.createTcpServer("-tcpPort", "" + port.number(), "-tcpDaemon", "-ifNotExists")
            .start();
        return "jdbc:h2:tcp://127.0.0.1:%s/mem:test;LOCK_TIMEOUT=30000".formatted(port.number());
      }
    }
  },

  POSTGRESQL("SELECT COUNT(*) FROM pg_locks WHERE NOT granted") {
    @Override
    String start() {
      return SqlServer.postgres().jdbcUrl();
    }
  },

  /**
   * {@code -Dmysql.server=PATH} takes that mysqld in place of MariaDB, {@code -Dmysql.driver=mysql}
   * MySQL's driver, and {@code -Dmysql.options='&a=b'} adds to the URL.
   */
  MARIADB(
      "SELECT COUNT(*) FROM information_schema.processlist"
          + " WHERE info LIKE '%INSERT INTO redlock_fence%' AND id <> CONNECTION_ID()") {
    @Override
    String start() {
      String driver = System.getProperty("mysql.driver", "mariadb");
      String mysqld = System.getProperty("mysql.server");
      SqlServer server = mysqld == null ? SqlServer.mariadb() : SqlServer.mysql(Path.of(mysqld));
      return server.jdbcUrl().replaceFirst("jdbc:\\w+", "jdbc:" + driver)
          + System.getProperty("mysql.options", "");
    }
  };

  static final Sql SQL = new Sql(Sql.DEFAULT_PREFIX);

  private final String countWaiting;

  @SuppressWarnings("ImmutableEnumChecker") // Starting a server for each class would be slow.
  private HikariDataSource pool;

  Database(String countWaiting) {
    this.countWaiting = countWaiting;
  }

  abstract String start() throws SQLException;

  static HikariDataSource pool(String url, int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(size);
    pool.setMinimumIdle(1);
    return pool;
  }

  synchronized DataSource dataSource() throws SQLException {
    if (pool == null) {
      pool = pool(start(), 12);
      Schema.create(pool);
    }
    return pool;
  }

  synchronized String url() throws SQLException {
    dataSource();
    return pool.getJdbcUrl();
  }

  /** A transaction at the database's default isolation. */
  Connection begin() throws SQLException {
    Connection connection = dataSource().getConnection();
    connection.setAutoCommit(false);
    return connection;
  }

  void execute(String statement, Object... values) throws SQLException {
    try (Connection connection = dataSource().getConnection()) {
      SQL.update(connection, statement, values);
    }
  }

  List<String> strings(String query, Object... values) throws SQLException {
    try (Connection connection = dataSource().getConnection()) {
      return SQL.query(connection, row -> row.getString(1), query, values);
    }
  }

  long number(String query, Object... values) throws SQLException {
    return Long.parseLong(strings(query, values).getFirst());
  }

  boolean hasWaitingClaim() throws SQLException {
    return number(countWaiting) > 0;
  }
}
