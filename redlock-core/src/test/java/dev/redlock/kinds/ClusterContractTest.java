package dev.redlock.kinds;

import dev.redlock.internal.script.Script;
import dev.redlock.internal.transport.ClusterSlots;
import dev.redlock.internal.transport.Transport;
import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** The contract on a Redis Cluster, as a user who has only the documented rights. */
class ClusterContractTest extends ServerContract {
  private static final String RIGHTS =
      "~lock:* resetchannels &lock:* -@all %s %s"
          .formatted(Script.ACL_COMMANDS, Transport.CLUSTER_ACL_COMMANDS);

  private static RedisCluster cluster;
  private static List<Store> stores;

  @BeforeAll
  static void start() {
    cluster =
        RedisNodes.builder(3)
            .user("app", "hush", RIGHTS)
            .config("cluster-node-timeout", "15000")
            .startCluster(0);
    stores =
        ClusterSlots.of("lock:").stream()
            .map(slot ->
                new Store(
                    "slot " + slot + " of " + cluster.members().get(0).address(),
                    cluster.primaryOf(slot),
                    ClusterSlots.taggedPrefix("lock:", slot)))
            .toList();
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Override
  protected List<Layout> layouts() {
    return List.of(new Layout("CLUSTER", List.of(cluster.uri()), 3));
  }

  @Override
  protected List<Store> stores(Layout layout) {
    return stores;
  }

  /** Members announce their real addresses, so no link can stand between them and a client. */
  @Override
  protected Outage prepareOutage() {
    for (RedisNode member : cluster.members()) {
      member.call("ACL", (Object[]) ("SETUSER victim on >hush " + RIGHTS).split(" ", -1));
    }
    return new Outage(
        layout -> List.of(cluster.uri().replace("//app:", "//victim:")),
        () -> cluster.members().forEach(member -> member.call("ACL", "DELUSER", "victim")));
  }
}
