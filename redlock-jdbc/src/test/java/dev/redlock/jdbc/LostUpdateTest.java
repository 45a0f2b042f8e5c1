package dev.redlock.jdbc;

import static dev.redlock.jdbc.Database.SQL;
import static dev.redlock.jdbc.HandMadeLease.writer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Holders that overlap while each adds to one balance by reading it and writing it back. */
class LostUpdateTest extends GuardFixture {

  @BeforeEach
  void openTheAccount() throws SQLException {
    database.execute(
        "CREATE TABLE IF NOT EXISTS account (id INT PRIMARY KEY, balance INT, lock_token BIGINT)");
    database.execute("DELETE FROM account");
    database.execute("INSERT INTO account VALUES (1, 0, 0)");
  }

  @Test
  void aHolderPausedBetweenItsReadAndItsWriteLosesNoUpdateOnANewName() throws Exception {
    pauseBetweenReadAndWrite();
  }

  @Test
  void aHolderPausedBetweenItsReadAndItsWriteLosesNoUpdateOnAKnownName() throws Exception {
    claim(writer(1, "account"));
    pauseBetweenReadAndWrite();
  }

  private void pauseBetweenReadAndWrite() throws Exception {
    Future<?> successor;
    try (Connection paused = begin()) {
      guard.claim(paused, writer(10, "account"));
      int seen = read(paused);

      successor = threads.submit(() -> add(20, 100));
      await()
          .pollInterval(Duration.ofMillis(10))
          .until(() -> successor.isDone() || database.hasWaitingClaim());

      write(paused, seen + 1);
      paused.commit();
    }
    successor.get();
    assertThat(balance()).isEqualTo(101);
  }

  @Test
  void aHolderThatReadInAnEarlierTransactionIsRefusedItsWrite() throws SQLException {
    guarded(writer(10, "account"), LostUpdateTest::read);
    add(20, 100);

    assertThatThrownBy(() -> guarded(writer(10, "account"), connection -> write(connection, 1)))
        .isInstanceOf(StaleTokenException.class);
    assertThat(balance()).isEqualTo(100);
  }

  @Test
  void holdersThatAllOverlapLoseNothing() throws Exception {
    AtomicLong tokens = new AtomicLong();
    Callable<Integer> holder =
        () -> {
          int acknowledged = 0;
          for (int i = 0; i < 25; i++) {
            try {
              add(tokens.incrementAndGet(), 1);
              acknowledged++;
            } catch (StaleTokenException overtaken) {
              // Not acknowledged, so it must not be in the balance.
            }
          }
          return acknowledged;
        };
    int acknowledged = 0;
    for (Future<Integer> result : threads.invokeAll(Collections.nCopies(4, holder))) {
      acknowledged += result.get();
    }
    assertThat(balance()).isPositive().isEqualTo(acknowledged);
  }

  /** The statements of docs/sql.md, each in a transaction of its own. */
  @Test
  void theSingleColumnRecipeRefusesTheHolderThatReadFirst() throws SQLException {
    String claim = "UPDATE account SET lock_token = ? WHERE id = 1 AND lock_token <= ?";
    String write = "UPDATE account SET balance = ? WHERE id = 1 AND lock_token = ?";
    try (Connection connection = begin()) {
      connection.setAutoCommit(true);
      SQL.update(connection, claim, 10, 10);
      int seenByFirst = read(connection);
      SQL.update(connection, claim, 20, 20);
      int seenBySecond = read(connection);

      assertThat(SQL.update(connection, write, seenByFirst + 1, 10)).isZero();
      assertThat(SQL.update(connection, write, seenBySecond + 100, 20)).isOne();
      assertThat(SQL.update(connection, claim, 10, 10)).isZero();
    }
    assertThat(balance()).isEqualTo(100);
  }

  private boolean add(long token, int amount) throws SQLException {
    guarded(writer(token, "account"), connection -> write(connection, read(connection) + amount));
    return true;
  }

  private long balance() throws SQLException {
    return database.number("SELECT balance FROM account");
  }

  private static int read(Connection connection) throws SQLException {
    return SQL.query(connection, row -> row.getInt(1), "SELECT balance FROM account").getFirst();
  }

  private static int write(Connection connection, int balance) throws SQLException {
    return SQL.update(connection, "UPDATE account SET balance = ?", balance);
  }
}
