package dev.redlock.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeListTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rediss://a,b,c                      | false | lock:   | scheme
          valkeys://a b                       | false | lock:   | scheme
          redis://a,b,c                       | true  | lock:   | scheme
          redis://a,rediss://b,c              | false | lock:   | scheme
          redis://:secret@a,b,c               | false | lock:   | password
          rediss://app:secret@a,b             | true  | lock:   | password
          redis://a/1,b,c                     | false | lock:   | database
          redis://a,b,c/1                     | false | lock:   | database
          a,b,c/1                             | false | lock:   | database
          redis-cluster://a,redis://b         | false | lock:   | only entry
          redis-cluster://a,redis-cluster://b | false | lock:   | only entry
          redis-cluster://a                   | false | {lock}: | braces
          redis-cluster://a                   | true  | lock:   | write rediss
          """)
  void refusesWhatIsAmbiguousOrCannotWork(String text, boolean tls, String prefix, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> resolve(text, tls, prefix))
        .withMessageContaining(cause)
        .withMessageNotContaining("secret");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://a,redis://b             | false | [false, false]
          redis://a,b                     | false | [false, false]
          rediss://a,b                    | true  | [true, true]
          a,b                             | true  | [true, true]
          rediss://:pw@a/1,redis://b/2    | false | [true, false]
          a,redis://:pw@b                 | false | [false, false]
          a/1,b/1                         | false | [false, false]
          rediss-sentinel://:pw@s1,s2#m,b | false | [true, false]
          """)
  void acceptsWhatIsClear(String text, boolean tls, String usesTls) {
    assertThat(resolve(text, tls, "lock:").stream().map(NodeUri::tls).toList())
        .hasToString(usesTls);
  }

  private static List<NodeUri> resolve(String text, boolean tls, String prefix) {
    return NodeList.resolve(
        NodeUris.parse(List.of(text)), new NodeUri.UserInfo(null, "secret"), tls, prefix);
  }
}
