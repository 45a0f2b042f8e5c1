package dev.redlock.simulator.standin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.QueuePosition;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.Keys;
import dev.redlock.internal.script.Response;
import dev.redlock.simulator.Replies;
import dev.redlock.testkit.standin.Keyspace;
import dev.redlock.testkit.standin.Server;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Faults of the script that random seeds find too seldom to guard against. */
class RareScheduleTest {

  private static final long WAIT_MILLIS = 1_000;

  private final Server server = new Server("s", new Keyspace());
  private long nowMillis = 1_800_000_000_000L;

  @Test
  void tokensRiseWhereTheClockStepsBackTwiceByLessThanARestartWait() {
    send(List.of(), "id:0 empty");
    nowMillis -= WAIT_MILLIS * 9 / 10;
    long first = nextToken();

    server.flushAll();
    nowMillis -= WAIT_MILLIS / 2;
    send(List.of(), "id:0 empty");

    assertThat(nextToken()).isGreaterThan(first);
  }

  @Test
  void aQueueEntryWhoseExpiryWasEvictedDoesNotBlockTheLock() {
    send(List.of(), "id:0 empty");
    nowMillis += WAIT_MILLIS;
    Holder seat = new Holder(LockSpec.exclusive(List.of("a")), "gone", Holder.NO_SLOT);
    send(List.of(new Op.Grant(seat, 1, 1, new QueuePosition("x0123456789abcdef1", 1, 0))), "");
    nowMillis += 10;

    server.evict(new Keyspace.Key("a\u00ffalive", 0));

    Op next =
        new Op.Grant(new Holder(seat.spec(), "next", Holder.NO_SLOT), 1, 1, QueuePosition.NONE);
    assertThat(send(List.of(next), "").replies().get(0)).isInstanceOf(Reply.Granted.class);
  }

  private long nextToken() {
    Holder seat = new Holder(LockSpec.exclusive(List.of("a")), "owner", Holder.NO_SLOT);
    for (int tries = 0; tries < 30; tries++, nowMillis += WAIT_MILLIS / 10) {
      List<Op> grant = List.of(new Op.Grant(seat, WAIT_MILLIS, 1, QueuePosition.NONE));
      if (send(grant, "").replies().get(0) instanceof Reply.Granted granted) {
        return granted.token();
      }
    }
    throw new AssertionError("The node does not vote after three restart waits");
  }

  private Response.Report send(List<Op> ops, String adopt) {
    Batch batch = new Batch(ops, WAIT_MILLIS, adopt, false, true);
    List<byte[]> call = batch.commands(new Keys("")).get(0);
    Object reply = Replies.execute(server, call, nowMillis * 1000, (channel, message) -> {});
    return (Response.Report) Response.decode(batch, List.of(reply));
  }
}
