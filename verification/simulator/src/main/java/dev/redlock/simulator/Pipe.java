package dev.redlock.simulator;

import java.util.ArrayDeque;
import java.util.function.LongSupplier;

/** One direction of a connection. As in TCP, a message may be late but never passes another. */
final class Pipe {

  private record Message(long due, Runnable delivery) {}

  private final World world;
  private final LongSupplier heldUntil;
  private final ArrayDeque<Message> messages = new ArrayDeque<>();
  private boolean moving;

  Pipe(World world, LongSupplier heldUntil) {
    this.world = world;
    this.heldUntil = heldUntil;
  }

  void send(long latency, Runnable delivery) {
    messages.add(new Message(world.now() + latency, delivery));
    if (!moving) {
      moving = true;
      world.timeline.after(latency, this::deliver);
    }
  }

  /** The messages are no longer held back. */
  void resume() {
    if (moving) {
      world.timeline.after(0, this::deliver);
    }
  }

  /** Loses what is on its way. */
  void clear() {
    messages.clear();
  }

  private void deliver() {
    while (!messages.isEmpty()) {
      long due = Math.max(messages.element().due(), heldUntil.getAsLong());
      if (due > world.now()) {
        // The jitter mixes the pipes that one pause has held up.
        world.timeline.at(due + world.dice.between(0, World.JITTER), this::deliver);
        return;
      }
      messages.remove().delivery().run();
    }
    moving = false;
  }
}
