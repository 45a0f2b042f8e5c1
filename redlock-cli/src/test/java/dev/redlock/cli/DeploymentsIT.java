package dev.redlock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNodes;
import dev.redlock.testkit.Sentinels;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each command works on each kind of deployment. */
class DeploymentsIT {
  @RegisterExtension final Cli cli = new Cli();

  @Test
  void onACluster() {
    try (RedisCluster cluster =
        RedisNodes.builder(3)
            .password("hunter2")
            .config("cluster-node-timeout", "5000")
            .startCluster(0)) {
      cli.withNodes(List.of(cluster.members().getFirst().uri()));
      assertThat(cli.run("doctor").exits(1).out()).contains("redis-cluster://");

      useEachCommand(cluster.uri());
    }
  }

  @Test
  void behindSentinelsWithAPassword() {
    try (RedisNodes nodes = RedisNodes.builder(1).password("hunter2").start()) {
      Sentinels sentinels = nodes.startSentinels("main", nodes.node(0), 1, "hunter2!");

      useEachCommand(sentinels.uri());
    }
  }

  @Test
  void onOneServerThatEvicts() {
    try (RedisNodes nodes = RedisNodes.start(1)) {
      nodes.keepEvicting(nodes.node(0), "volatile-ttl");

      useEachCommand(nodes.node(0).uri());
    }
  }

  private void useEachCommand(String uri) {
    cli.withNodes(List.of(uri));
    assertThat(cli.run("doctor", "--ready").exits(0).out()).doesNotContain("hunter2");
    Cli.Run job = cli.start("run", "-n", cli.name(), "-c", "echo token $REDLOCK_TOKEN; read x");
    String token = job.awaitOutput("token").out().strip();

    assertThat(cli.run("status").exits(0).out()).containsPattern(cli.name() + " +held .*" + token);
    assertThat(cli.run("status", cli.name()).exits(0).out())
        .contains(cli.name() + ": held", token)
        .doesNotContain("disagrees", "hunter2");
    assertThat(cli.run("revoke", cli.name()).exits(0).out()).contains(token);
    assertThat(job.exits(75).err()).contains("revoked");
  }
}
