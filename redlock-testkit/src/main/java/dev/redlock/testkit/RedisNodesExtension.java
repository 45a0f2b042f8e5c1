package dev.redlock.testkit;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Runs {@link RedisNodes} for JUnit, and passes them to any parameter of that type. Each test gets
 * nodes that vote, unless the builder says {@link RedisNodes.Builder#untouched}.
 *
 * <pre>
 * &#64;RegisterExtension static final RedisNodesExtension redis = new RedisNodesExtension(5);
 * </pre>
 *
 * <p>In an instance field, each test gets new nodes. In a static field, tests share the nodes,
 * which are {@linkplain RedisNodes#restore restored} after each, so those tests must not run at the
 * same time. The field may be in a base class. The nodes then keep their ports for all subclasses,
 * and stay up between classes if a client is still connected, as in Spring's cached contexts.
 */
public final class RedisNodesExtension
    implements BeforeAllCallback,
        BeforeEachCallback,
        AfterEachCallback,
        AfterAllCallback,
        ParameterResolver {
  /** A client tries to reconnect at least once a second. */
  private static final Duration LONGEST_RECONNECT = Duration.ofSeconds(2);

  private final RedisNodes.Builder builder;
  private @Nullable RedisNodes nodes;

  /** How many classes are using the nodes now. A nested class runs inside its outer class. */
  private int classes;

  /** Whether the servers were stopped after a class. They keep their ports for the next one. */
  private boolean stopped;

  /** Each node's server process and its number of clients, when the last test began. */
  private final Map<RedisNode, Usage> lastUsage = new HashMap<>();

  private record Usage(String runId, int clients) {
    static Usage of(RedisNode node) {
      // The kit's own question is one of the connections.
      return new Usage(node.info("run_id"), Integer.parseInt(node.info("connected_clients")) - 1);
    }
  }

  /** Runs this many plain servers. */
  public RedisNodesExtension(int count) {
    this(RedisNodes.builder(count));
  }

  /** Runs the servers that this builder describes. */
  public RedisNodesExtension(RedisNodes.Builder builder) {
    this.builder = builder;
  }

  /** Returns the nodes. It starts them if need be, since Spring may ask before JUnit does. */
  public synchronized RedisNodes nodes() {
    if (nodes == null) {
      nodes = builder.start();
    } else if (stopped) {
      stopped = false;
      nodes.restore();
      nodes.prepareNewServers();
    }
    return nodes;
  }

  @Override
  public synchronized void beforeAll(ExtensionContext context) {
    classes++;
    nodes();
  }

  @Override
  public synchronized void beforeEach(ExtensionContext context) {
    RedisNodes running = nodes();
    if (classes == 0 || !RestartWait.isSkippedFor(running.node(0).settings())) {
      return;
    }
    long start = System.nanoTime();
    for (RedisNode node : running) {
      if (node.isRunning()) {
        Io.await(
            () ->
                hasItsClientsBack(node) || System.nanoTime() - start > LONGEST_RECONNECT.toNanos(),
            () -> node + " does not answer");
        lastUsage.put(node, Usage.of(node));
      }
    }
    running.prepareNewServers();
  }

  @Override
  public synchronized void afterEach(ExtensionContext context) {
    if (nodes != null && classes > 0) {
      nodes.restore();
    } else if (nodes != null) {
      nodes.close();
      nodes = null;
    }
  }

  @Override
  public synchronized void afterAll(ExtensionContext context) {
    classes = Math.max(0, classes - 1);
    if (nodes == null || classes > 0) {
      return;
    }
    nodes.restore();
    // A client that outlives the class may be about to reconnect to a node that was restarted.
    if (nodes.all().stream()
        .allMatch(node -> Usage.of(node).clients() == 0 && hasItsClientsBack(node))) {
      nodes.forEach(RedisNode::kill);
      lastUsage.clear();
      stopped = true;
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == RedisNodes.class;
  }

  @Override
  public RedisNodes resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return nodes();
  }

  /** A client that tests share must not meet the last test's outage in the next one. */
  private boolean hasItsClientsBack(RedisNode node) {
    Usage before = lastUsage.get(node);
    Usage now = Usage.of(node);
    return before == null
        || before.runId().equals(now.runId())
        || now.clients() >= before.clients();
  }
}
