package dev.redlock.kinds;

import static dev.redlock.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.internal.script.Info;
import dev.redlock.testkit.standin.MemorySockets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;

/** The contract on a node inside this JVM. */
class MemoryContractTest extends Contract {
  private static final String URI = "memory:contract";

  @Override
  protected List<Layout> layouts() {
    return List.of(new Layout("MEMORY", List.of(URI), 1));
  }

  @Override
  protected Map<String, String> expiriesOnceEmpty() {
    try (Socket socket = new MemorySockets().createSocket(URI, 0);
        Connection node = new Connection(() -> socket)) {
      await().untilAsserted(() -> assertThat(keys(node)).as("only the state hash").hasSize(1));
      node.sendCommand(Command.INFO);
      return new TreeMap<>(Map.of(URI, Info.of(node.getOne()).get("expired_keys")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<?> keys(Connection node) {
    node.sendCommand(Command.SCAN, "0");
    return (List<?>) ((List<?>) node.getOne()).get(1);
  }
}
