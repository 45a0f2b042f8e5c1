package dev.redlock.internal.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.redlock.Deployment;
import dev.redlock.Redlock;
import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNode;
import dev.redlock.testkit.RedisNodes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster member that announces its IP address, and whose certificate has only host names. */
class CertificateNameTest {
  private static final List<String> NAMES =
      List.of("localhost", "shop_redis_1", "*.cache.example", "*.example");

  private static RedisCluster cluster;
  private static RedisNode member;
  private static SSLContext trusting;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    KeyStore keys = selfSigned(folder.resolve("keys.p12"));
    Path pem =
        Files.writeString(
            folder.resolve("node.pem"),
            pem("CERTIFICATE", keys.getCertificate("node").getEncoded())
                + pem("PRIVATE KEY", keys.getKey("node", "throwaway".toCharArray()).getEncoded()));
    trusting = Tls.context(pem, null, null);
    cluster =
        RedisNodes.builder(1).tls().config("cluster-announce-ip", "127.0.0.1").startCluster(0);
    member = cluster.primaryOf(0);
    // In one command, as the key must fit the certificate. That needs Redis 7 or later.
    member.call("CONFIG", "SET", "tls-cert-file", pem, "tls-key-file", pem);
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void anAnnouncedAddressIsCheckedAgainstTheSeedsName() {
    try (Redlock client = connect("localhost")) {
      assertThat(client.lock("job").tryAcquire().orElseThrow().release()).isTrue();
    }
    try (Redlock client = connect("127.0.0.1")) {
      assertThat(client.nodes()).allMatch(node -> node.detail().contains("TLS handshake"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"shop_redis_1", "redis_1.cache.example"})
  void aHostWithAnUnderscoreIsAcceptedIfTheCertificateNamesIt(String host) throws Exception {
    assertThat(pingAs(host, trusting)).isEqualTo("PONG");
    assertThatThrownBy(() -> pingAs(host, SSLContext.getDefault()))
        .isInstanceOf(SSLException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"shop_redis_2", "shop_redis_1.example", "a.b_c.cache.example", "a_b.cache.other"})
  void aHostWithAnUnderscoreIsRefusedOtherwise(String host) {
    assertThatThrownBy(() -> pingAs(host, trusting))
        .isInstanceOf(SSLException.class)
        .hasMessageContaining("matching " + host);
  }

  private static Redlock connect(String seed) {
    String uri = "rediss-cluster://" + seed + ":" + member.port();
    return Deployment.builder(List.of(uri)).sslContext(trusting).build();
  }

  /** The name is only checked. The socket always leads to the test's own server. */
  private static String pingAs(String host, SSLContext context) throws Exception {
    try (Socket plain = new Socket(InetAddress.getLoopbackAddress(), member.port())) {
      return Session.text(new Session(Tls.secure(plain, host, context), () -> {}).call("PING"));
    }
  }

  /** The names are given as DER, because keytool's own option refuses an underscore. */
  private static KeyStore selfSigned(Path store) throws Exception {
    StringBuilder names = new StringBuilder();
    for (String name : NAMES) {
      names.append("82%02x".formatted(name.length()));
      names.append(HexFormat.of().formatHex(name.getBytes(US_ASCII)));
    }
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    ProcessBuilder command = new ProcessBuilder(keytool, "-genkeypair", "-keyalg", "EC");
    command.command().addAll(List.of("-alias", "node", "-dname", "CN=node", "-startdate", "-1d"));
    command.command().addAll(List.of("-keystore", store.toString(), "-storepass", "throwaway"));
    command
        .command()
        .addAll(List.of("-ext", "2.5.29.17=30%02x%s".formatted(names.length() / 2, names)));
    Process process = command.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), US_ASCII);
    if (process.waitFor() != 0) {
      throw new IOException(output);
    }
    return KeyStore.getInstance(store.toFile(), "throwaway".toCharArray());
  }

  private static String pem(String label, byte[] der) {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
    return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
  }
}
