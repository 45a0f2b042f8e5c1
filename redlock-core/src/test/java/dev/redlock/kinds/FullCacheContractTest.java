package dev.redlock.kinds;

import static dev.redlock.Deployment.await;
import static dev.redlock.kinds.Observe.helperKey;

import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/**
 * The contract on one node that evicts all the time. Its policy takes the keys that expire soonest,
 * which are those of the locks, so each of them is evicted several times a second.
 */
class FullCacheContractTest extends ServerContract {
  private static RedisNodes nodes;
  private static RedisNode node;

  @BeforeAll
  static void start() {
    nodes = RedisNodes.builder(1).config("maxmemory-samples", "64").start();
    node = nodes.node(0);
    nodes.keepEvicting(node, "volatile-ttl");
  }

  @AfterAll
  static void stop() {
    nodes.close();
  }

  @Override
  protected List<Layout> layouts() {
    return List.of(new Layout("FULL_CACHE", nodes.uris(), 1));
  }

  @Override
  protected List<Store> stores(Layout layout) {
    return List.of(Store.of(node));
  }

  @Override
  protected Outage prepareOutage() {
    Links links = nodes.newLinks();
    return new Outage(layout -> links.uris(), links::cut);
  }

  /** Beside the cache's entries only the state hash may stay, and it may record no hold. */
  @Override
  protected Map<String, String> expiriesOnceEmpty() {
    await().until(() -> ((List<?>) node.call("KEYS", "lock:*")).size() == 1);
    await()
        .until(() ->
            !node.call("HKEYS", (Object) helperKey("", "state")).toString().contains("lock:"));
    return new HashMap<>(Map.of(node.address(), node.info("expired_keys")));
  }

  /** By the record, since the key may have been evicted. */
  @Override
  protected long millisLeft(Store store, String name) {
    String record = (String) node.call("HGET", helperKey("", "state"), Observe.recordField(name));
    return Long.parseLong(record.substring(0, 13)) - System.currentTimeMillis() - 1;
  }
}
