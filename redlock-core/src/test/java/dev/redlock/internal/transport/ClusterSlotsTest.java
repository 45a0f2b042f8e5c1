package dev.redlock.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The slots and tags are a stored format. Clients that differ here do not exclude each other. */
class ClusterSlotsTest {

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          'lock:' | [3107, 8568, 14030] | lock:{311} lock:{14984} lock:{9056}
          '' | [0, 5461, 10923] | {3560} {18403} {18948}
          '订单:' | [1340, 6801, 12263] | 订单:{12488} 订单:{22969} 订单:{9492}
          """)
  void slotsAndTagsNeverChange(String prefix, String slots, String prefixes) {
    List<Integer> actual = ClusterSlots.of(prefix);

    assertThat(actual).hasToString(slots);
    assertThat(actual.stream().map(slot -> ClusterSlots.taggedPrefix(prefix, slot)))
        .containsExactly(prefixes.split(" ", -1));
  }

  @Test
  void everyPrefixHasOneSlotInEachShardOfAUsualCluster() {
    IntStream.range(0, 20_000)
        .mapToObj(number -> ClusterSlots.of("app" + number + ":"))
        .forEach(slots -> {
          assertThat(slots.get(0)).isBetween(0, 5460);
          assertThat(slots.get(1)).isBetween(5461, 10_922);
          assertThat(slots.get(2)).isBetween(10_923, 16_383);
        });
  }
}
