/** Distributed locks with fencing tokens, on a majority of independent Redis servers. */
// Jedis names its module in its manifest, and our other modules are built after this one.
@SuppressWarnings({"requires-automatic", "module"})
module dev.redlock {
  requires org.slf4j;
  requires redis.clients.jedis;
  requires static transitive org.jspecify;

  // The test kit provides the sockets of "memory:" nodes.
  uses javax.net.SocketFactory;

  exports dev.redlock;
  exports dev.redlock.internal to
      dev.redlock.jdbc,
      dev.redlock.spring;
  exports dev.redlock.internal.client to
      dev.redlock.kotlin,
      dev.redlock.reactor,
      dev.redlock.spring;
}
