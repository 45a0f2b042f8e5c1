package dev.redlock.testkit;

import java.util.ArrayList;
import java.util.List;

/** Starts several servers side by side. If one fails, none is left running. */
final class Servers {
  private Servers() {}

  /** The first servers take the given ports, and the others take free ones. */
  static List<RedisNode> start(NodeSettings settings, int count, List<Integer> ports) {
    return start(settings, count, ports, false);
  }

  static List<RedisNode> startSentinels(NodeSettings settings, int count) {
    return start(settings, count, List.of(), true);
  }

  private static List<RedisNode> start(
      NodeSettings settings, int count, List<Integer> ports, boolean sentinels) {
    if (count < 1) {
      throw new IllegalArgumentException("The count of servers must be 1 or more, not " + count);
    } else if (ports.size() > count) {
      throw new IllegalArgumentException("There are more ports than servers: " + ports);
    }
    List<RedisNode> started = new ArrayList<>();
    try {
      for (int i = 0; i < count; i++) {
        ReservedPort port =
            i < ports.size() ? ReservedPort.reserve(ports.get(i)) : ReservedPort.reserve();
        started.add(new RedisNode(settings, sentinels, port));
      }
      started.forEach(RedisNode::launch);
      started.forEach(RedisNode::awaitReady);
      return List.copyOf(started);
    } catch (RuntimeException e) {
      started.forEach(RedisNode::close);
      throw e;
    }
  }
}
