package dev.redlock.cli.demo;

import dev.redlock.Redlock;
import dev.redlock.cli.Terminal;
import dev.redlock.cli.Times;
import dev.redlock.cli.Variables;
import dev.redlock.testkit.RedisNodes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code redlock dev}. */
@Command(
    description = "Run five local nodes until Ctrl-C, and print the REDLOCK_NODES line.",
    footer = {
      "  redlock dev",
      "  redlock dev --count 3 --port 7001",
      "  redlock dev --ports 6380,6390,6400 > nodes.env",
      "",
      "It needs redis-server or valkey-server on PATH, or REDIS_SERVER. Nothing is saved."
    })
public final class DevCommand implements Callable<Integer> {
  private static final int USUAL_COUNT = 5;
  private static final int MOST_NODES = 9;

  @Option(names = "--count", paramLabel = "N", description = "How many nodes, from 1 to 9.")
  private @Nullable Integer count;

  @Option(
      names = {"--port", "--ports"},
      paramLabel = "PORTS",
      description = "The first port, a list, or a range such as 7001-7003. Free ports by default.")
  private List<String> ports = new ArrayList<>();

  @Option(
      names = {"--prefix", "--key-prefix"},
      paramLabel = "TEXT",
      description = "A key prefix besides lock: for which the nodes vote at once. [REDLOCK_PREFIX]")
  private @Nullable String prefix;

  @Option(
      names = "--max-lease-time",
      paramLabel = "TIME",
      converter = Times.WithUnit.class,
      description = "Also print this as REDLOCK_MAX_LEASE_TIME.")
  private @Nullable Duration maxLeaseTime;

  @Override
  public Integer call() throws IOException, InterruptedException {
    RedisNodes.Builder servers = servers();
    Optional.ofNullable(prefix)
        .or(Variables::prefix)
        .ifPresent(other -> servers.keyPrefixes("lock:", other));
    if (maxLeaseTime != null) {
      Redlock.builder().maxLeaseTime(maxLeaseTime); // Refuses a time that clients would refuse.
    }
    try (RedisNodes nodes = LocalNodes.start(servers::start)) {
      if (maxLeaseTime != null) {
        Terminal.print("export REDLOCK_MAX_LEASE_TIME=" + maxLeaseTime.toMillis() + "ms");
      }
      Terminal.print("export REDLOCK_NODES=" + String.join(",", nodes.uris()));
      Terminal.tell("the nodes vote. Ctrl-C stops them.");
      new CountDownLatch(1).await();
      return 0;
    }
  }

  private RedisNodes.Builder servers() {
    int[] given = givenPorts();
    int nodes = Objects.requireNonNullElse(count, given.length > 1 ? given.length : USUAL_COUNT);
    if (nodes < 1 || nodes > MOST_NODES) {
      throw new IllegalArgumentException("the number of nodes is from 1 to 9, not " + nodes);
    } else if (given.length == 1) {
      given = IntStream.range(given[0], given[0] + nodes).toArray();
    } else if (given.length > 1 && given.length != nodes) {
      throw new IllegalArgumentException(
          "--count is " + nodes + ", but --ports lists " + given.length + " ports");
    } else if (IntStream.of(given).distinct().count() < given.length) {
      throw new IllegalArgumentException("--ports lists a port twice");
    }
    return RedisNodes.builder(nodes).ports(given);
  }

  private int[] givenPorts() {
    IntStream.Builder all = IntStream.builder();
    String text = String.join(",", ports).strip().replaceAll("\\s*-\\s*", "-");
    for (String word : text.split("[\\s,;]+", -1)) {
      if (word.matches("\\d{1,5}(-\\d{1,5})?")) {
        String[] ends = word.split("-", -1);
        int first = Integer.parseInt(ends[0]);
        int last = Integer.parseInt(ends[ends.length - 1]);
        IntStream.rangeClosed(Math.min(first, last), Math.max(first, last)).forEach(all);
      } else if (!word.isEmpty()) {
        throw new IllegalArgumentException("--ports takes numbers, such as 7001 or 7001-7003");
      }
    }
    return all.build().toArray();
  }
}
