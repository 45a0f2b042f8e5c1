package dev.redlock.internal.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Deployment;
import dev.redlock.WaitObserver.Result;
import dev.redlock.internal.client.HandOver.Event;
import dev.redlock.testkit.RedisNodes;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One caller waits behind a holder, and everything that can happen does, in every order. */
class HandOverTest {
  @RegisterExtension
  static final Deployment deployment = new Deployment(RedisNodes.builder(1), HandOver.LEASE);

  @ParameterizedTest(name = "the caller blocks: {0}")
  @ValueSource(booleans = {true, false})
  void inEveryOrderTheCallEndsOnceAndLeavesNothingBehind(boolean blocks) throws Exception {
    Set<Result> results = EnumSet.noneOf(Result.class);
    try (HandOver client = new HandOver(deployment, blocks)) {
      for (List<Event> order : orders(List.copyOf(EnumSet.range(Event.RELEASE, Event.RESUME)))) {
        results.add(client.play(order));
      }
      for (int seed = 0; seed < 300; seed++) {
        Event[] all = Event.values();
        results.add(
            client.play(new Random(seed).ints(12, 0, all.length).mapToObj(i -> all[i]).toList()));
      }
    }
    assertThat(results).contains(Result.ACQUIRED, Result.BUSY, Result.CANCELLED);
  }

  @ParameterizedTest(name = "the caller blocks: {0}")
  @ValueSource(booleans = {true, false})
  void theEventThatReachesTheCallerFirstDecides(boolean blocks) throws Exception {
    try (HandOver client = new HandOver(deployment, blocks)) {
      assertThat(client.play("TURN RELEASE TURN REPLY RESUME LEAVE")).isEqualTo(Result.ACQUIRED);
      assertThat(client.play("TURN TIMEOUT TURN RESUME RELEASE")).isEqualTo(Result.BUSY);
      assertThat(client.play("TURN RELEASE LEAVE TURN REPLY")).isEqualTo(Result.CANCELLED);
      // A thread that has its grant keeps the interrupt for later. A future can still be cancelled.
      assertThat(client.play("TURN RELEASE TURN REPLY LEAVE RESUME"))
          .isEqualTo(blocks ? Result.ACQUIRED : Result.CANCELLED);
    }
  }

  private static List<List<Event>> orders(List<Event> events) {
    if (events.isEmpty()) {
      return List.of(List.of());
    }
    List<List<Event>> orders = new ArrayList<>();
    for (List<Event> shorter : orders(events.subList(1, events.size()))) {
      for (int place = 0; place <= shorter.size(); place++) {
        List<Event> order = new ArrayList<>(shorter);
        order.add(place, events.get(0));
        orders.add(order);
      }
    }
    return List.copyOf(orders);
  }
}
