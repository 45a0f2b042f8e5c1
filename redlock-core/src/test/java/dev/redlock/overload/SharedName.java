package dev.redlock.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Lease;
import dev.redlock.Redlock;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Many multi-locks of two names each, one of which they all share. */
public final class SharedName {
  private SharedName() {}

  /** Asks for all at once, and checks that each is granted and released. */
  public static void passThrough(Redlock client, int multiLocks) {
    try (Watch _ = Watch.quorumVotes(List.of(client))) {
      IntStream.range(0, multiLocks)
          .mapToObj(i ->
              client
                  .multiLock("shared", "own" + i)
                  .acquireAsync(Duration.ofMinutes(5))
                  .thenCompose(Lease::releaseAsync))
          .toList()
          .forEach(released -> assertThat(released.join()).isTrue());
    }
  }
}
