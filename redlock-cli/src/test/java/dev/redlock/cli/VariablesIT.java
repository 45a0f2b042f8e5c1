package dev.redlock.cli;

import static dev.redlock.cli.Cli.NODES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testkit.Certificates;
import dev.redlock.testkit.RedisNodes;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The environment of a Spring application means the same to the command line. */
class VariablesIT {
  @RegisterExtension final Cli cli = new Cli();

  @ParameterizedTest
  @ValueSource(strings = {"REDLOCK_PREFIX", "REDLOCK_KEY_PREFIX", "REDLOCK_KEYPREFIX"})
  void eachSpellingOfThePrefixLeadsToTheSameKeys(String variable) {
    NODES.forEach(node -> node.call("SET", "app:" + cli.name(), "somebody", "PX", 60_000));

    assertThat(cli.with(variable, "app:").run("status", cli.name()).exits(0).out())
        .contains(cli.name() + ": held");
  }

  @Test
  void bootsIndexedNodesAndJoinedNamesAreRead() {
    cli.with("REDLOCK_NODES", null).with("REDLOCK_LEASETIME", "1500ms");
    cli.with("REDLOCK_MAXLEASETIME", "2000ms");
    for (int i = 0; i < 3; i++) {
      cli.with("REDLOCK_NODES_" + i, NODES.node(i).uri());
    }
    cli.start("run", cli.name(), "-c", "echo started; read x").awaitOutput("started");

    assertThat(Cli.CLIENT.inspect(cli.name()).holders().getFirst().timeLeft().orElseThrow())
        .isLessThanOrEqualTo(Duration.ofMillis(1500));
  }

  @Test
  void twoSpellingsThatDifferAreRefused() {
    cli.with("REDLOCK_PREFIX", "").with("REDLOCK_KEY_PREFIX", "app:");

    assertThat(cli.run("run", cli.name(), "true").exits(64).err())
        .contains("REDLOCK_PREFIX and REDLOCK_KEY_PREFIX");
  }

  @Test
  void theStartersSslBundleKeepsBareHostsFromBeingReachedInClear() {
    cli.withNodes(List.of(NODES.node(0).address())).run("status").exits(0);

    cli.with("REDLOCK_SSL_BUNDLE", "redis").run("status").exits(69);
  }

  @Test
  void oneFileMayHoldTheCertificateAndItsKey() throws IOException {
    Certificates files = Certificates.shared();
    String both = Files.readString(files.clientCertificate()) + Files.readString(files.clientKey());
    try (RedisNodes nodes = RedisNodes.builder(1).mutualTls().start()) {
      cli.withNodes(nodes.uris()).with("REDLOCK_CACERT", files.authority());

      cli.with("REDLOCK_CERT", cli.write("client.pem", both)).run("status").exits(0);
    }
  }
}
