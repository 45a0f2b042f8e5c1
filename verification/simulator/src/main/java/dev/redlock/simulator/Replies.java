package dev.redlock.simulator;

import dev.redlock.internal.script.ServerError;
import dev.redlock.testkit.standin.ErrorReply;
import dev.redlock.testkit.standin.Server;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;

/** Turns the stand-in's replies into what the core's transport would hand on. */
public final class Replies {

  private Replies() {}

  public static Object execute(
      Server server, List<byte[]> command, long nowMicros, BiConsumer<String, String> publisher) {
    Object reply = server.execute(command, nowMicros, publisher);
    return reply instanceof ErrorReply error
        ? new ServerError(error.message())
        : Objects.requireNonNullElse(reply, List.of());
  }
}
