package dev.redlock;

import static dev.redlock.Checks.timed;
import static dev.redlock.Checks.tokenOf;
import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static dev.redlock.Deployment.clientThreads;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.testkit.Certificates;
import dev.redlock.testkit.RedisNodes;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {
  @RegisterExtension
  static final Deployment deployment = new Deployment(RedisNodes.builder(3).tls());

  private final Certificates certificates = Certificates.shared();

  @Test
  @Tag("contract")
  void locksWorkWithAPemAuthorityOrAContext() throws Exception {
    Redlock a = deployment.client(trusting(deployment.nodes().uris()));
    Redlock b = deployment.client(deployment.builder().sslContext(certificates.sslContext()));

    Lease lease = a.lock("job").tryAcquire().orElseThrow();
    CompletableFuture<Lease> waiting = b.lock("job").acquireAsync(PATIENCE);
    assertThat(b.lock("job").tryAcquire()).isEmpty();
    lease.close();

    assertThat(waiting.get().release()).isTrue();
  }

  @Test
  void aCertificateForAnotherHostIsRefused() {
    List<String> uris =
        deployment.nodes().uris().stream()
            .map(uri -> uri.replace("127.0.0.1", "localhost"))
            .toList();

    assertRefused(trusting(uris), "matching localhost");
    assertRefused(
        Deployment.builder(uris).sslContext(certificates.sslContext()), "matching localhost");
  }

  @Test
  void aCertificateOfAnUnknownAuthorityIsRefused() {
    assertRefused(deployment.builder(), "certif");
  }

  @Test
  void mutualTlsAdmitsOnlyAClientWithACertificate() throws Exception {
    try (RedisNodes nodes = RedisNodes.builder(1).mutualTls().password("hush").start()) {
      RedlockBuilder identified =
          trusting(nodes.uris())
              .clientCertificate(certificates.clientCertificate(), certificates.clientKey());
      assertThat(tokenOf(deployment.client(identified).lock("job"))).isPositive();

      assertRefused(trusting(nodes.uris()), nodes.node(0).address());
    }
  }

  @Test
  void pemFilesWorkWithAKeyBesideTheCertificateAndWithAByteOrderMark(@TempDir Path folder)
      throws Exception {
    String authority = Files.readString(certificates.authority());
    String certificate = Files.readString(certificates.clientCertificate());
    String key = Files.readString(certificates.clientKey());
    try (RedisNodes nodes = RedisNodes.builder(1).mutualTls().start()) {
      for (Charset charset : List.of(UTF_8, UTF_16LE)) {
        for (String both : List.of(key + certificate, certificate + key)) {
          String windows = "\uFEFF" + both.replace("\n", "\r\n");
          Path identity = Files.writeString(folder.resolve("both.pem"), windows, charset);
          Path trusted = Files.writeString(folder.resolve("ca.pem"), "\uFEFF" + authority, charset);
          RedlockBuilder builder =
              Deployment.builder(nodes.uris())
                  .trustedCertificates(trusted)
                  .clientCertificate(identity, identity);

          assertThat(tokenOf(deployment.client(builder).lock("job"))).isPositive();
        }
      }
    }
  }

  @Test
  void sentinelsAreAskedOverTls() throws Exception {
    String uri = deployment.nodes().startSentinels("locks", deployment.node(0), 1).uri();

    assertThat(uri).startsWith("rediss-sentinel://");
    assertThat(tokenOf(deployment.client(trusting(List.of(uri))).lock("job"))).isPositive();
  }

  @Test
  void aFrozenNodeDoesNotHoldUpClosing() {
    Redlock client = deployment.client(trusting(deployment.nodes().uris()));
    deployment.node(0).freeze();
    client.lock("job").tryAcquire().orElseThrow().close();

    assertThat(timed(client::close)).isLessThan(Duration.ofSeconds(5));
    await().untilAsserted(() -> assertThat(clientThreads()).isEmpty());
  }

  @Test
  void aFileThatIsMissingOrNotPemIsNamed(@TempDir Path folder) throws IOException {
    Path missing = folder.resolve("missing.pem");
    Path text = Files.writeString(folder.resolve("text.pem"), "hello");
    Path empty = Files.writeString(folder.resolve("empty.pem"), "");

    for (Path file : List.of(missing, text, empty)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> deployment.build(deployment.builder().trustedCertificates(file)))
          .withMessageContaining(file.toString());
      assertThatIllegalArgumentException()
          .isThrownBy(() ->
              deployment.build(
                  deployment.builder().clientCertificate(certificates.clientCertificate(), file)))
          .withMessageContaining(file.toString());
    }
  }

  private RedlockBuilder trusting(List<String> uris) {
    return Deployment.builder(uris).trustedCertificates(certificates.authority());
  }

  /** At the start or at the first use: either way no lock is taken, and the error says why. */
  private static void assertRefused(RedlockBuilder builder, String cause) {
    assertThatThrownBy(() -> deployment.build(builder).lock("job").tryAcquire())
        .isInstanceOf(RedlockException.class)
        .hasMessageContaining(cause);
  }
}
