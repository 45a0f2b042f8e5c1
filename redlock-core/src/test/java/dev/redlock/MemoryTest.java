package dev.redlock;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.internal.transport.NodeUri;
import dev.redlock.internal.transport.NodeUris;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code memory:} nodes. {@code MemoryContractTest} runs every kind of lock on one. */
class MemoryTest {

  private final List<Redlock> clients = new ArrayList<>();

  @AfterEach
  void close() {
    clients.forEach(Redlock::close);
  }

  @Test
  void aNewNodeVotesAtOnceHoweverLongTheLease() {
    Redlock client = open(Redlock.builder().nodes("memory:new").maxLeaseTime(Duration.ofHours(1)));

    assertThat(takeAndRelease(client)).isPositive();
  }

  @Test
  void clientsWithTheSameUriShareANodeAndOthersDoNot() throws Exception {
    Lease lease = open("memory:shared").lock("a").acquire(PATIENCE);

    assertThat(open(" Memory://Shared, ").lock("a").tryAcquire()).isEmpty();
    assertThat(takeAndRelease(open("memory:other"))).isPositive();
    lease.release();
  }

  @Test
  void tokensRiseAcrossClients() {
    long first = takeAndRelease(open("memory:tokens"));
    clients.forEach(Redlock::close);

    assertThat(takeAndRelease(open("memory:tokens"))).isGreaterThan(first);
  }

  @Test
  void aReleaseWakesAWaiterSoonerThanItsPollWould() throws Exception {
    Redlock a = open("memory:wake");
    DistributedLock theirs = open("memory:wake").lock("a");
    List<Duration> delays = new ArrayList<>();

    for (int i = 0; i < 9; i++) {
      Lease held = a.lock("a").acquire(PATIENCE);
      CompletableFuture<Lease> waiter = theirs.acquireAsync(PATIENCE);
      await().until(() -> a.inspect("a").waiters() == 1);
      long began = System.nanoTime();
      held.release();
      waiter.get(PATIENCE.toSeconds(), SECONDS).release();
      delays.add(Duration.ofNanos(System.nanoTime() - began));
    }

    // Polls are at least 500 ms apart.
    assertThat(delays.stream().sorted().toList().get(4)).isLessThan(Duration.ofMillis(250));
  }

  @Test
  void anAdminListsInspectsRevokesAndDiagnoses() throws Exception {
    Redlock client = open(Deployment.builder(List.of("memory:admin")));
    Lease lease = client.lock("orders/é*").acquire(PATIENCE);
    client.semaphore("pool", 2).acquire(PATIENCE);

    try (RedlockAdmin admin = Redlock.builder().nodes("memory:admin").buildAdmin()) {
      assertThat(admin.inspectAll())
          .extracting(LockStatus::name)
          .containsExactly("orders/é*", "pool");
      assertThat(admin.inspect("pool").holders()).hasSize(1);
      assertThat(admin.diagnose().findings())
          .extracting(Diagnosis.Finding::code)
          .containsExactlyInAnyOrder("margin", "in-memory");

      assertThat(admin.revoke("orders/é*")).hasSize(1);
    }

    assertThat(lease.whenLost().toCompletableFuture().get(PATIENCE.toSeconds(), SECONDS))
        .isEqualTo(LossReason.REVOKED);
  }

  @Test
  void theApplicationsPasswordAndTlsSettingsDoNotGetInTheWay() throws Exception {
    RedlockBuilder builder =
        Redlock.builder()
            .nodes("memory:")
            .password("for production")
            .sslContext(SSLContext.getDefault());

    assertThat(open(builder).nodes()).extracting(NodeStatus::node).containsExactly("memory:");
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory:,a,b", "redis://a, memory:", "memory:a memory:b"})
  void itMustBeTheOnlyNode(String list) {
    assertThatThrownBy(() -> Redlock.builder().nodes(list).build())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("memory: must be the only node");
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "memory:6379", "redis://memory:6379", "redis://:a,memory:b@c"})
  void aHostOrAPasswordMayStillBeNamedMemory(String list) {
    assertThat(NodeUris.parse(List.of(list))).singleElement().returns(false, NodeUri::isInMemory);
  }

  @Test
  void itWorksOnTheModulePath(@TempDir Path folder) throws Exception {
    String path = libraries("redlock-core.target.classes|redlock-testkit|jedis|slf4j-api");

    assertThat(runApplication(folder, "-p", path, "--add-modules", "dev.redlock"))
        .contains("locked in module dev.redlock");
  }

  @Test
  void withoutTheTestKitTheErrorNamesTheDependency(@TempDir Path folder) throws Exception {
    String path = libraries("redlock-core.target.classes|jedis|slf4j-api");

    assertThat(runApplication(folder, "-cp", path))
        .contains("ConfigurationException", "add the dependency dev.redlock:redlock-testkit");
  }

  private static String libraries(String wanted) {
    return Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(Pattern.compile(wanted).asPredicate())
        .collect(Collectors.joining(File.pathSeparator));
  }

  private static String runApplication(Path folder, String... options) throws Exception {
    String source =
        """
        class Application {
          public static void main(String[] arguments) {
            try (var redlock = dev.redlock.Redlock.connect("memory:");
                var lease = redlock.lock("a").tryAcquire().orElseThrow()) {
              System.out.println("locked in " + lease.getClass().getModule());
            }
          }
        }
        """;
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-XX:TieredStopAtLevel=1");
    command.addAll(List.of(options));
    command.add(Files.writeString(folder.resolve("Application.java"), source).toString());
    Path output = folder.resolve("output");
    new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(output.toFile())
        .start()
        .waitFor();
    return Files.readString(output);
  }

  private static long takeAndRelease(Redlock client) {
    try (Lease lease = client.lock("a").tryAcquire().orElseThrow()) {
      return lease.token();
    }
  }

  private Redlock open(String uri) {
    return open(Redlock.builder().nodes(uri));
  }

  private Redlock open(RedlockBuilder builder) {
    clients.add(builder.build());
    return clients.getLast();
  }
}
