package dev.redlock.cli;

import static dev.redlock.cli.Cli.NODES;
import static dev.redlock.cli.Cli.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testkit.Certificates;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNodes;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Settings, help, mistakes and the start script. */
class UsageIT {
  /** Where a class file has its version, which is the Java release plus 44. */
  private static final int CLASS_VERSION = 7;

  @RegisterExtension final Cli cli = new Cli();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          stauts                                         | Did you mean status?
          run x                                          | the command is missing
          run -- touch ran                               | name is missing
          run ' ' true                                   | blank
          run x -c touch ran                             | -c takes one string
          run -s --permits 2 x true                      | only one of
          run --permits 0 x true                         | permits
          run -E 256 x true                              | 0 to 255
          run -w soon x true                             | 'soon' is not a time
          run --max-lease-time 2000 x true               | needs a unit
          run --lease-time 1m x true                     | maxLeaseTime
          status --nodes ''                              | REDLOCK_NODES
          status --key file                              | --key needs --cert
          status --cacert no-such-file                   | no-such-file
          run --nodes memory: x true                     | inside one process
          dev --count 10                                 | 1 to 9
          dev --count 3 --ports 7001-7002                | lists 2 ports
          dev --port 70000                               | 1 to 65535
          doctor --pasword hunter2                       | unknown option --pasword
          doctor --pasword=hunter2                       | Did you mean --password?
          doctor --nodes --password=hunter2              | --nodes
          doctor --nodes http://:hunter2@127.0.0.1:1     | redis://
          status --nodes 127.0.0.1:1 redis://:hunter2@b  | Join the nodes with commas
          """)
  void aMistakeIsNamedAndShowsNoPassword(String arguments, String message) {
    Cli.Run run = cli.shell("redlock " + arguments).exits(64);

    assertThat(run.err()).contains(message, "--help").doesNotContain("hunter2");
    assertThat(run.out()).isEmpty();
  }

  @Test
  void helpHasExamplesAndTheVersionIsTheBuilds() {
    assertThat(cli.run().exits(64).out())
        .contains("Examples:", "run", "status", "revoke", "doctor", "demo", "dev");
    assertThat(cli.run("run", "--help").exits(0).out())
        .contains("Examples:", "--at-least", "REDLOCK_NODES");
    assertThat(cli.run("--version").exits(0).out())
        .isEqualTo("redlock " + System.getProperty("redlock.version") + "\n");
  }

  @Test
  void bashCompletesTheOptionsOfACommand() {
    cli.write(
        "complete",
        """
        source <(redlock completion)
        COMP_WORDS=(redlock run --at-) COMP_CWORD=2 COMP_LINE='redlock run --at-'
        _complete_redlock
        echo "${COMPREPLY[@]}"
        """);
    assertThat(cli.shell("bash complete").exits(0).out()).isEqualTo("--at-most --at-least\n");
  }

  @Test
  void credentialsAndTlsFilesComeFromFlagsOrVariablesAndFlagsWin() {
    String password = "hunter2 ${x} @:/";
    try (RedisNodes secure =
        RedisNodes.builder(1).mutualTls().user("app", password, "~* &* +@all").start()) {
      Certificates files = Certificates.shared();
      cli.with("REDLOCK_NODES", "rediss://" + secure.node(0).address())
          .with("REDLOCK_USERNAME", "app")
          .with("REDLOCK_PASSWORD", password)
          .with("REDLOCK_CACERT", files.authority())
          .with("REDLOCK_CERT", files.clientCertificate())
          .with("REDLOCK_KEY", files.clientKey());
      assertThat(cli.run("status").exits(0).out()).isEqualTo("No lock is held.\n");
      assertThat(cli.run("run", "--password", "hunter3", "x", "true").exits(69).err())
          .contains(secure.node(0).address())
          .doesNotContain("hunter");

      for (String variable : List.of("USERNAME", "PASSWORD", "CACERT", "CERT", "KEY")) {
        cli.with("REDLOCK_" + variable, "wrong");
      }
      cli.run(
              "status",
              "--user",
              "app",
              "--password",
              password,
              "--cacert=" + files.authority(),
              "--cert=" + files.clientCertificate(),
              "--key=" + files.clientKey())
          .exits(0);
    }
  }

  @Test
  void nodesPrefixAndLeaseTimeReachTheKey() {
    cli.with("REDLOCK_NODES", null).with("REDLOCK_LEASE_TIME", "1500 MS");
    cli.start(
            "run",
            "--nodes",
            String.join(" ,\n", NODES.uris()),
            "--prefix=",
            cli.name(),
            "-c",
            "echo started; read x")
        .awaitOutput("started");

    assertThat(NODES.node(0).callForLong("PTTL", cli.name())).isBetween(1L, 1500L);
  }

  @Test
  void theNodeTimeoutDecidesWhetherASlowNodeCounts() {
    Links links = NODES.newLinks();
    links.delay(Duration.ofMillis(100));
    cli.withNodes(links.uris()).with("REDLOCK_NODE_TIMEOUT", "20ms");

    cli.run("status", "x").exits(69);
    cli.run("status", "x", "--node-timeout", "600ms").exits(0);
  }

  @Test
  void runsFromAFolderWithAnyNameAndWithoutAHome() {
    cli.with("REDLOCK_CACHE_DIR", null)
        .with("FROM", Cli.SCRIPT.getParent().getParent())
        .shell("cp -R \"$FROM\" 'a b é' && 'a b é/bin/redlock' run $NAME -c 'exit 5'")
        .exits(5);
  }

  @Test
  void aJavaThatIsTooOldIsNamedAndNotTakenForABusyLock() throws IOException {
    int needed;
    try (FileSystem jar = FileSystems.newFileSystem(copyOfLib().resolve("redlock-cli.jar"))) {
      assertThat(Files.readAllBytes(jar.getPath("dev/redlock/cli/Start.class"))[CLASS_VERSION])
          .as("the class version of Java 8")
          .isEqualTo((byte) 52);
      // This makes the Java of the tests too old.
      Path main = jar.getPath("dev/redlock/cli/Main.class");
      byte[] bytes = Files.readAllBytes(main);
      needed = bytes[CLASS_VERSION] - 44;
      bytes[CLASS_VERSION] = Byte.MAX_VALUE;
      Files.write(main, bytes);
    }

    assertThat(cli.shell("copy/bin/redlock run $NAME true").exits(69).err())
        .contains("needs Java " + needed, System.getProperty("java.home"), "JAVA_HOME");
    assertThat(cli.file("cache")).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"jedis", "picocli", "redlock-core"})
  void aMissingJarIsNamed(String library) {
    copyOfLib();

    Cli.Run run = cli.shell("rm copy/lib/" + library + "-*; copy/bin/redlock run $NAME true");

    assertThat(run.exits(70).err()).contains("lib/" + library, "is missing");
  }

  /** Copies the installation to "copy", with "cache" as its cache. */
  private Path copyOfLib() {
    cli.with("REDLOCK_CACHE_DIR", cli.file("cache"))
        .with("FROM", Cli.SCRIPT.getParent().getParent())
        .shell("cp -R \"$FROM\" copy")
        .exits(0);
    return cli.file("copy/lib");
  }

  @Test
  void theFirstRunMakesAClassArchiveThatLaterOnesUse() throws IOException {
    Files.createSymbolicLink(cli.file("link"), Cli.SCRIPT);
    cli.with("REDLOCK_CACHE_DIR", null).with("HOME", cli.file(""));
    cli.shell("./link run $NAME true").exits(0);
    await(() -> String.join(" ", cli.file(".cache/redlock").toFile().list()).matches("\\d+\\.jsa"));

    cli.with("REDLOCK_JAVA_OPTS", "-Xlog:class+load,aot:file=classes")
        .shell("./link run $NAME true")
        .exits(0);
    assertThat(cli.read("classes").lines().filter(line -> line.contains("RunCommand source")))
        .singleElement()
        .asString()
        .endsWith("shared objects file");
    assertThat(cli.read("classes")).contains("Using AOT-linked classes: true");
  }
}
