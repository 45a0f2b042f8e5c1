package dev.redlock.overload;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Deployment;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.Redlock;
import dev.redlock.RedlockException;
import dev.redlock.internal.client.ClientFaults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The health check answers promptly, and is up only while locks can be had. */
class HealthTest {
  @RegisterExtension static final Deployment deployment = new Deployment(5);

  private BootApplication boot;
  private Redlock client;

  @BeforeEach
  void start() {
    deployment.nodes().skipRestartWait();
    boot = new BootApplication(String.join(",", deployment.nodes().uris()));
    client = boot.client;
  }

  @AfterEach
  void stop() {
    boot.close();
  }

  @Test
  void itIsUpWhileLeadersBlock() throws Exception {
    boot.run(new BlockingLeaders(100));
  }

  @Test
  void itIsUpWhileNodesKillTheirConnections() throws Exception {
    List<Redlock> clients = new ArrayList<>(List.of(client));
    while (clients.size() < 6) {
      clients.add(deployment.client(Redlock.builder().nodes(deployment.nodes().uris())));
    }

    try (Watch _ = boot.staysUp()) {
      KilledConnections.longestGap(clients, deployment.nodes().all(), 15);
    }
  }

  @Test
  void itIsUpWhileCallsTryForThePermitsOfALargeSemaphore() {
    Redlock holder = deployment.client(Redlock.builder().nodes(deployment.nodes().uris()));

    try (Watch _ = boot.staysUp()) {
      new LargeSemaphore(1, 3000).bytesForEachPermit(holder, client, deployment.node(0));
    }
  }

  @Test
  @Tag("slow")
  void itIsUpWhileMultiLocksWaitForOneName() {
    try (Watch _ = boot.staysUp()) {
      SharedName.passThrough(client, 10_000);
    }
  }

  @Test
  @Tag("slow")
  void itIsUpWhileTheLeaseOfAnEndedThreadExpires() throws Exception {
    boot.run(new ForgetfulThreads(1));
  }

  @Test
  void itIsUpOnABareQuorumWithAStrayKeyAndDownBelowAQuorum() throws Exception {
    deployment.node(3).kill();
    deployment.node(4).kill();
    deployment.node(0).call("SET", "lock:job", "stray");

    try (Watch _ = boot.staysUp()) {
      assertThatThrownBy(client.lock("job")::tryAcquire)
          .isInstanceOf(QuorumUnavailableException.class);
      assertUpAndLocking();
    }
    deployment.node(0).call("DEL", "lock:job");

    deployment.node(2).freeze();
    assertThatThrownBy(client.lock("job")::tryAcquire)
        .isInstanceOf(QuorumUnavailableException.class);
    await().atMost(Duration.ofSeconds(3)).until(() -> !boot.isUp());

    deployment.node(2).thaw();
    await().until(boot::isUp);
    assertUpAndLocking();
  }

  @Test
  void itIsDownWhileTheClientIsStuck() throws Exception {
    try (ClientFaults.Fault _ = ClientFaults.stickInStep(client);
        Watch _ = new Watch(boot::isUp)) {
      await().atMost(Duration.ofSeconds(6)).until(() -> !boot.isUp());
    }

    await().until(boot::isUp);
    assertUpAndLocking();
  }

  @Test
  void itIsDownFromTheClientsFailureUntilItsRestart() throws Exception {
    try (ClientFaults.Fault _ = ClientFaults.failAndStayDown(client)) {
      assertDownAndRefusing();
    }

    await().until(boot::isUp);
    assertUpAndLocking();
  }

  @Test
  void itIsDownOnceTheClientIsClosed() {
    client.close();

    assertDownAndRefusing();
  }

  private void assertUpAndLocking() throws InterruptedException {
    assertThat(boot.isUp()).isTrue();
    client.lock("free").acquire(PATIENCE).close();
  }

  private void assertDownAndRefusing() {
    assertThat(boot.isUp()).as("up, with %s", client.nodes()).isFalse();
    assertThatThrownBy(client.lock("free")::tryAcquire).isInstanceOf(RedlockException.class);
  }
}
