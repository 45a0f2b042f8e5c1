package dev.redlock.simulator;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Limits;
import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Op;
import dev.redlock.internal.protocol.Outcome;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.internal.protocol.Times;
import dev.redlock.testkit.standin.Keyspace;
import java.util.Locale;

/** How things read in a trace, and therefore in a scenario. */
final class Describe {

  private Describe() {}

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
    return key.name().substring(key.name().indexOf(':') + 1).replace('\u00ff', '~');
  }

  static String of(LockSpec spec) {
    String names = String.join("+", spec.names());
    return switch (spec.mode()) {
      case EXCLUSIVE -> (spec.fair() ? "fair-" : "") + names;
      case READ -> "read-" + names;
      case PERMIT -> "permit-" + names + '/' + spec.capacity();
    };
  }

  static String of(Limits limits, long wait) {
    String upTo = limits.fixedTerm() ? ", for a term of " : ", at most ";
    return (limits.atLeast() == 0 ? "" : ", at least " + millis(limits.atLeast()))
        + (limits.atMost() == Times.FOREVER ? "" : upTo + millis(limits.atMost()))
        + (wait == Times.FOREVER ? "" : ", waiting " + millis(wait));
  }

  static String of(Outcome outcome) {
    return outcome instanceof Outcome.Unavailable unavailable
        ? ": unavailable (" + unavailable.why() + ')'
        : ": " + kindOf(outcome);
  }

  /** For example "grant x: granted (as A/3, token 17)". */
  static String of(Op op, Reply reply) {
    String details = op instanceof Op.Owned owned ? "as " + owner(owned.holder().owner()) : "";
    if (op instanceof Op.Grant grant && grant.position().ticket() != 0) {
      details += ", ticket " + grant.position().ticket();
    }
    String answer = kindOf(reply);
    switch (reply) {
      case Reply.Granted granted -> details += ", " + token(granted.token());
      case Reply.Refused refused when !refused.holder().isEmpty() ->
          details += ", held by " + owner(refused.holder());
      case Reply.Failed failed -> {
        answer = failed.cause().state() == State.RESTART_WAIT ? "waiting" : answer;
        details += ", " + failed.cause().detail();
      }
      default -> {}
    }
    return of(op) + ": " + answer + (details.isEmpty() ? "" : " (" + details + ')');
  }

  static String of(Op op) {
    return kindOf(op) + ' ' + of(op.spec());
  }

  private static String kindOf(Object value) {
    String name = value.getClass().getSimpleName();
    return name.replaceAll("\\B([A-Z])", " $1").toLowerCase(Locale.ROOT);
  }

  private static String owner(String owner) {
    return owner.replaceAll(".*/([^_/]+)_+/(\\w+)/.*", "$1/$2");
  }
}
