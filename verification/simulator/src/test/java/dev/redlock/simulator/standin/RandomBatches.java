package dev.redlock.simulator.standin;

import dev.redlock.LockMode;
import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.QueuePosition;
import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.EncodedOp;
import dev.redlock.simulator.Dice;
import java.util.ArrayList;
import java.util.List;

/** Batches in an order that no real client would send, on few enough names that they collide. */
final class RandomBatches {

  private static final List<LockSpec> SPECS =
      List.of(
          LockSpec.exclusive(List.of("a")),
          LockSpec.exclusive(List.of("a", "é")),
          LockSpec.fair("é"),
          LockSpec.read("a"),
          LockSpec.read("b"),
          LockSpec.permit("b", 2),
          LockSpec.permit("c", 3));

  private final Dice dice;
  private final List<Holder> holders = new ArrayList<>();

  RandomBatches(Dice dice) {
    this.dice = dice;
  }

  Batch next(long nowMicros, boolean mustAdopt) {
    List<Op> ops = new ArrayList<>();
    for (int i = dice.below(5); i > 0; i--) {
      ops.add(op(nowMicros));
    }
    String cause = dice.pick(List.of("restart", "restart", "skipped", "failover 1"));
    String adopt = mustAdopt || dice.oneIn(100) ? "id" + dice.below(3) + ":0 " + cause : "";
    return new Batch(
        ops.stream().map(EncodedOp::new).toList(),
        dice.pick(0, 40, 40, 40, 60),
        adopt,
        dice.oneIn(5),
        dice.oneIn(4),
        dice.oneIn(8));
  }

  private Op op(long nowMicros) {
    long ttl = dice.pick(1, 20, 100, 1000);
    long token = nowMicros + dice.pick(-1, 0, 1, 1) * (long) dice.pick(7, 1_000_000, 1_000_001);
    int kind = dice.below(12);
    if (kind < 4 || holders.isEmpty()) {
      Holder holder = newHolder();
      return new Op.Grant(
          holder, ttl, dice.oneIn(10) ? 5 : token, position(holder.spec()), dice.pick(0, 0, 3));
    }
    Holder holder = holders.get(Math.max(0, holders.size() - 1 - dice.below(8)));
    LockSpec spec = holder.spec();
    return switch (kind) {
      case 4 -> new Op.Confirm(holder, token, dice.pick(0, 3));
      case 5, 6 -> new Op.Renew(holder, ttl, token);
      case 7, 8 -> new Op.Release(holder, dice.pick(0, 0, 20), dice.oneIn(2) ? "" : waiter(spec));
      case 9, 10 -> new Op.Leave(spec, waiter(spec));
      default ->
          dice.oneIn(2)
              ? new Op.Revoke(holder, ttl)
              : new Op.Inspect(LockSpec.exclusive(spec.names().subList(0, 1)));
    };
  }

  private Holder newHolder() {
    LockSpec spec = dice.pick(SPECS);
    int slot = spec.mode() == LockMode.PERMIT ? dice.below(spec.capacity()) : Holder.NO_SLOT;
    holders.add(new Holder(spec, "h/1/0123456789abcdef/" + holders.size() + "/0", slot));
    return holders.getLast();
  }

  private QueuePosition position(LockSpec spec) {
    long ticket = dice.between(1, 12);
    QueuePosition queued =
        new QueuePosition(waiter(spec), ticket, spec.fair() ? ticket + dice.below(3) : 0);
    return dice.pick(
        List.of(QueuePosition.NONE, QueuePosition.NONE, QueuePosition.HAND_OFF, queued));
  }

  private String waiter(LockSpec spec) {
    char kind =
        switch (spec.mode()) {
          case EXCLUSIVE -> spec.fair() ? 'f' : 'x';
          case READ -> 'r';
          case PERMIT -> 'p';
        };
    return kind + "0123456789abcde" + dice.below(2) + "1";
  }
}
