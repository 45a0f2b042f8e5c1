package dev.redlock.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.kinds.Task;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Ten hosts try for the same free names. Each of five nodes is 150 ms from all but two of them. */
public final class SplitVote {
  public static final int HOSTS = 10;
  static final Duration NODE_TIMEOUT = Duration.ofSeconds(2);

  private SplitVote() {}

  /** Connects the host with this number. */
  public static Redlock host(Deployment deployment, int host) {
    return deployment.client(
        Redlock.builder().nodes(urisOf(deployment.nodes(), host)).nodeTimeout(NODE_TIMEOUT));
  }

  static List<String> urisOf(RedisNodes nodes, int host) {
    Links links = nodes.newLinks();
    int[] far = IntStream.range(0, 5).filter(node -> node != host % 5).toArray();
    links.delay(Duration.ofMillis(150), far);
    return links.uris();
  }

  /** Checks that exactly one host gets each name. */
  public static void race(List<Redlock> hosts, int names) throws Exception {
    try (Watch _ = Watch.quorumVotes(hosts)) {
      for (int from = 0; from < names; from += 50) {
        int offset = from;
        int count = Math.min(50, names - from);
        List<Optional<Lease>> results =
            Task.atOnce(
                HOSTS * count,
                i -> hosts.get(i % HOSTS).lock("n" + (offset + i / HOSTS)).tryAcquire());
        List<Lease> winners = results.stream().flatMap(Optional::stream).toList();

        assertThat(winners).hasSize(count).extracting(Lease::names).doesNotHaveDuplicates();
        Task.atOnce(count, i -> winners.get(i).release());
      }
    }
    hosts.forEach(Deployment::awaitAllVoting);
  }
}
