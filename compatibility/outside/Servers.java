import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNodes;

/** Runs an application's own Redis for scripts/check-install: one server, and a Cluster. */
class Servers {
  public static void main(String[] arguments) throws InterruptedException {
    try (RedisNodes one = RedisNodes.builder(1).password("secret").start();
        RedisCluster cluster = RedisNodes.builder(3).password("secret").startCluster(0)) {
      System.out.println(one.node(0).port() + " " + cluster.members().getFirst().address());
      Thread.currentThread().join();
    }
  }
}
