package dev.redlock.reactor;

import static org.awaitility.Awaitility.await;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisNodes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;
import reactor.core.publisher.Mono;

/** Three nodes and two clients for all tests. The test kit ends the nodes when the JVM exits. */
abstract class ReactorFixture {
  static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final RedisNodes NODES = RedisNodes.start(3);
  static final Redlock A = client();
  static final Redlock B = client();

  final CompletableFuture<Lease> started = new CompletableFuture<>();
  final CompletableFuture<String> work = new CompletableFuture<>();
  String name;
  DistributedLock lock;
  DistributedLock rival;

  private static Redlock client() {
    return Redlock.builder().nodes(NODES.uris()).maxLeaseTime(Duration.ofSeconds(2)).build();
  }

  @BeforeEach
  void name(TestInfo test) {
    name = test.getDisplayName();
    lock = A.lock(name);
    rival = B.lock(name);
  }

  @AfterEach
  void nothingStaysHeld() {
    work.complete("end");
    await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(PATIENCE)
        .until(() -> List.of(A, B).stream().allMatch(ReactorFixture::isIdle));
  }

  private static boolean isIdle(Redlock client) {
    return client.activity().leases().isEmpty() && client.waiterCount() == 0;
  }

  /** Deaf to cancellation, as a JDBC call is. */
  Mono<String> blockingWork(Lease lease) {
    return Mono.fromCallable(() -> {
      started.complete(lease);
      return work.join();
    });
  }
}
