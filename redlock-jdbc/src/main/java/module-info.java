/** A fence guard and a run-once ledger on plain JDBC. */
// The starter is built after this module.
@SuppressWarnings("module")
module dev.redlock.jdbc {
  requires transitive dev.redlock;
  requires transitive java.sql;
  requires static transitive org.jspecify;
  requires org.slf4j;

  exports dev.redlock.jdbc;
  exports dev.redlock.jdbc.internal to
      dev.redlock.spring;
}
