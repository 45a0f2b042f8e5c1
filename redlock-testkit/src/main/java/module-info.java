/** Real Redis servers, and the faults that befall them, for tests. */
module dev.redlock.testkit {
  requires redis.clients.jedis;
  requires static transitive org.jspecify;
  requires static org.junit.jupiter.api;

  exports dev.redlock.testkit;

  provides javax.net.SocketFactory with
      dev.redlock.testkit.standin.MemorySockets;
}
