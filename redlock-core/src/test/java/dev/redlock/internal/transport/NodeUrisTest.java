package dev.redlock.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NodeUrisTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://a                    | a:6379         | false |     |
          '  REDIS://Node_1:7000/  '   | node_1:7000    | false |     |
          rediss://a:1/3               | a:1/3          | true  |     |
          valkey://:pw@a               | a:6379         | false |     | pw
          Valkeys://app:pw@a           | a:6379         | true  | app | pw
          redis://pw@a                 | a:6379         | false |     | pw
          redis://app:p%40+w@a         | a:6379         | false | app | p@+w
          redis://app:p@/#?:w@a/2      | a:6379/2       | false | app | p@/#?:w
          redis://:p,w;x@a             | a:6379         | false |     | p,w;x
          redis://[::1]:7000           | [::1]:7000     | false |     |
          127.0.0.1:7000               | 127.0.0.1:7000 | false |     |
          cache_1                      | cache_1:6379   | false |     |
          """)
  void readsOneNode(String text, String shown, boolean tls, String user, String password) {
    assertThat(NodeUris.parse(List.of(text)))
        .singleElement()
        .satisfies(uri -> {
          assertThat(uri).hasToString(shown);
          assertThat(uri.tls()).isEqualTo(tls);
          assertThat(uri.credentials()).isEqualTo(new NodeUri.UserInfo(user, password));
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,b,c",
        " a , b ,c, ",
        "a;b;c",
        "a b\tc\r\n",
        "a，b，c",
        "redis://a,redis://b, REDIS://c",
        "redis://:pw@a b;redis://:pw@c"
      })
  void readsAListWithAnyUsualSeparator(String text) {
    assertThat(NodeUris.parse(List.of(text)))
        .map(NodeUri::toString)
        .containsExactly("a:6379", "b:6379", "c:6379");
  }

  @Test
  void credentialsBelongToTheirOwnNode() {
    assertThat(NodeUris.parse(List.of("redis://:one@a, b, redis://:two@c")))
        .map(uri -> uri.credentials().password())
        .containsExactly("one", null, "two");
  }

  @Test
  void rejoinsASentinelUriThatWasCutAtItsCommas() {
    List<NodeUri> nodes =
        NodeUris.parse(
            List.of("redis-sentinel://:pw@s1", "s2:1/4?sentinelPassword=other#Main", "redis://b"));

    assertThat(nodes).map(NodeUri::toString).containsExactly("s1:26379,s2:1#Main/4", "b:6379");
    assertThat(nodes.get(0).credentials().password()).isEqualTo("pw");
    assertThat(nodes.get(0).sentinel().credentials().password()).isEqualTo("other");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          http://:secret@a                   | unknown scheme
          redis://                           | no host
          redis://:secret@                   | no host
          redis://app:secret                 | malformed host or port
          redis://:secret@a:99999            | port outside
          redis://:secret@a/x                | database number
          redis://a?password=secret          | '?'
          redis://:secret%zz@a               | %25
          app:secret@a                       | no scheme
          redis://a, :secret@b               | ambiguous
          redis://:secret@a,:secret@b        | ambiguous
          redis-cluster://:secret@a,b/1      | database 0 only
          redis-cluster://:secret@           | no host
          redis://a 6379                     | number for a host
          redis-sentinel://:secret@a,b       | does not name its primary
          redis-sentinel://a?password=secret | unknown parameter
          redis://a?password=p@secret        | %40
          redis-sentinel://a?sentinelPassword=p@secret#m | %40
          redis-sentinel://a?sentinelPassword=p#secret#m | %23
          """)
  void refusesWithTheCauseAndWithoutThePassword(String text, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> NodeUris.parse(List.of(text)))
        .withMessageContaining(cause)
        .withMessageNotContaining("secret")
        .withNoCause();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "rediss-cluster://app:pw@a,b:7000,[::1]",
        " VALKEYS-Cluster://app:pw@A:6379 ; b:7000\n[::1], a/0 ",
      })
  void readsAClusterAsOneEntry(String text) {
    assertThat(NodeUris.parse(List.of(text)))
        .singleElement()
        .satisfies(uri -> {
          assertThat(uri).hasToString("a:6379,b:7000,[::1]:6379");
          assertThat(uri.cluster() && uri.tls()).isTrue();
          assertThat(uri.credentials()).isEqualTo(new NodeUri.UserInfo("app", "pw"));
        });
  }

  @Test
  void aSentinelThatIsListedTwiceCountsOnce() {
    assertThat(NodeUris.parse(List.of("redis-sentinel://a,A:26379,b#m")).get(0).addresses())
        .hasSize(2);
  }

  @Test
  @Timeout(10)
  void aHugeListIsRefusedAtOnceByAStatedLimit() {
    for (List<String> texts :
        List.of(
            List.of("a" + " ".repeat(50_000) + "b"),
            List.of("a" + " ".repeat(500_000) + "b"),
            List.of("a,".repeat(1_000_000)),
            List.of("a,".repeat(10_000_000)),
            Collections.nCopies(10_000_000, "a"),
            Collections.nCopies(1_000_000, "a"),
            List.of("a,".repeat(16_000)),
            List.of("redis-sentinel://" + hosts(4000) + "#m"),
            List.of("redis-cluster://" + hosts(4000)))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> NodeUris.parse(texts))
          .withMessageMatching(".*the limit is \\d+.*");
    }
    assertThat(NodeUris.parse(List.of("a" + " ".repeat(32_000) + "b".repeat(700)))).hasSize(2);
  }

  private static String hosts(int count) {
    return IntStream.range(0, count).mapToObj(i -> "h" + i).collect(Collectors.joining(","));
  }

  @Test
  void aCommaInASentinelsPasswordStartsNoNode() {
    for (String rest :
        List.of("sentinelPassword=a,b#m", "sentinelMasterId=m&sentinelPassword=a,b")) {
      assertThat(NodeUris.parse(List.of("redis-sentinel://s?" + rest)))
          .map(uri -> uri.sentinel().credentials().password())
          .containsExactly("a,b");
    }
  }

  @Test
  void anyPasswordSurvivesPercentEncoding() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      StringBuilder password = new StringBuilder();
      random.ints(1 + random.nextInt(20), 1, 200).forEach(password::appendCodePoint);
      String encoded =
          URLEncoder.encode(password.toString(), StandardCharsets.UTF_8).replace("+", "%20");

      assertThat(NodeUris.parse(List.of("redis://app:" + encoded + "@a,b")))
          .map(uri -> uri.credentials().password())
          .containsExactly(password.toString(), null);
    }
  }
}
