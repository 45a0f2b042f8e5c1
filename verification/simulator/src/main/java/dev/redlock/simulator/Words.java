package dev.redlock.simulator;

import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.Response;
import dev.redlock.testkit.standin.Keyspace;
import java.util.Locale;
import java.util.StringJoiner;

/** How things read in a trace. */
final class Words {

  private Words() {}

  static String millis(long nanos) {
    return String.format(Locale.ROOT, "%.1f ms", nanos / 1e6);
  }

  /** Counted from the start of the run, which leaves few digits. */
  static String token(long token) {
    return "token " + (token - World.EPOCH / 1000);
  }

  static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  static String of(Keyspace.Key key) {
    return key.name().replace('\u00ff', '~');
  }

  static String of(LockSpec claim) {
    String names = String.join("+", claim.names());
    return switch (claim.mode()) {
      case EXCLUSIVE -> (claim.fair() ? "fair lock " : "lock ") + names;
      case READ -> "read lock " + names;
      case PERMIT -> "permit (of " + claim.capacity() + ") " + names;
    };
  }

  static String of(Limits limits, long wait) {
    return (limits.atLeast() == 0 ? "" : ", at least " + millis(limits.atLeast()))
        + (limits.atMost() == Times.FOREVER ? "" : ", at most " + millis(limits.atMost()))
        + (wait == Times.FOREVER ? "" : ", waiting " + millis(wait));
  }

  static String of(Batch batch, Response response) {
    if (!(response instanceof Response.Report report)) {
      return response.toString();
    }
    StringJoiner words = new StringJoiner("; ").setEmptyValue("heartbeat");
    if (!batch.adopt().isEmpty()) {
      words.add("adopts " + batch.adopt());
    }
    for (int i = 0; i < batch.ops().size(); i++) {
      words.add(of(batch.ops().get(i)) + " -> " + of(report.replies().get(i)));
    }
    return words.toString();
  }

  private static String of(Op op) {
    String words = op.getClass().getSimpleName() + " " + of(op.spec());
    if (op instanceof Op.Owned owned) {
      words += " as " + owner(owned.holder().owner());
    }
    if (op instanceof Op.Grant grant && grant.position().ticket() != 0) {
      words += " with ticket " + grant.position().ticket() + " " + grant.position().waiter();
    }
    return words;
  }

  private static String of(Reply reply) {
    if (reply instanceof Reply.Granted granted) {
      return token(granted.token());
    }
    if (reply instanceof Reply.Refused refused) {
      return "refused for " + (refused.holder().isEmpty() ? "the queue" : owner(refused.holder()));
    }
    return reply instanceof Reply.Failed failed
        ? failed.cause().detail()
        : reply.getClass().getSimpleName();
  }

  private static String owner(String owner) {
    return owner.replaceAll(".*/(c\\d+)_+/(\\w+)/.*", "$1.$2");
  }
}
