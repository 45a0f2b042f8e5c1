package dev.redlock.examples;

import dev.redlock.Redlock;
import dev.redlock.jdbc.Schema;
import dev.redlock.testkit.RedisNodes;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;

/** Stands in for a deployment: three real nodes, three instances of a service, and H2 in memory. */
final class Sandbox implements AutoCloseable {
  static final int INSTANCES = 3;

  private final RedisNodes nodes = RedisNodes.start(3);
  private final List<Redlock> clients = Stream.generate(this::connect).limit(INSTANCES).toList();
  private final JdbcDataSource database = new JdbcDataSource();

  Sandbox() throws SQLException {
    database.setURL("jdbc:h2:mem:" + UUID.randomUUID() + ";DB_CLOSE_DELAY=-1;LOCK_TIMEOUT=10000");
    Schema.create(database);
  }

  /** New nodes wait for one maxLeaseTime before they vote. In production, keep the default. */
  private Redlock connect() {
    return Redlock.builder().nodes(nodes.uris()).maxLeaseTime(Duration.ofSeconds(2)).build();
  }

  /** The client of one instance. Any number will do, as behind a load balancer. */
  Redlock instance(int number) {
    return clients.get(number % INSTANCES);
  }

  DataSource database() {
    return database;
  }

  void execute(String statement) throws SQLException {
    try (Connection connection = database.getConnection()) {
      update(connection, statement);
    }
  }

  long number(String query) throws SQLException {
    try (Connection connection = database.getConnection()) {
      return number(connection, query);
    }
  }

  static long number(Connection connection, String query, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(connection, query, values);
        ResultSet row = statement.executeQuery()) {
      return row.next() ? row.getLong(1) : 0;
    }
  }

  static int update(Connection connection, String update, Object... values) throws SQLException {
    try (PreparedStatement statement = prepare(connection, update, values)) {
      return statement.executeUpdate();
    }
  }

  private static PreparedStatement prepare(Connection connection, String sql, Object... values)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }

  /** Runs that many tasks, each on a thread of its own, and returns their results. */
  static <T> List<T> atOnce(int count, IntFunction<Callable<T>> task)
      throws InterruptedException, ExecutionException {
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      List<T> results = new ArrayList<>();
      for (Future<T> done : threads.invokeAll(IntStream.range(0, count).mapToObj(task).toList())) {
        results.add(done.get());
      }
      return results;
    }
  }

  @Override
  public void close() {
    clients.forEach(Redlock::close);
    nodes.close();
  }
}
