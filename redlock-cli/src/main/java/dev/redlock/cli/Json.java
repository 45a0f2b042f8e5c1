package dev.redlock.cli;

import com.grack.nanojson.JsonWriter;
import dev.redlock.Diagnosis;
import dev.redlock.LockStatus;
import dev.redlock.NodeStatus;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The output of {@code --json}. Scripts rely on it, so fields are only ever added. */
final class Json {
  private Json() {}

  static String ofLocks(List<LockStatus> locks) {
    return write(locks.stream().map(Json::lock).toList());
  }

  static String ofRevoked(String name, List<LockStatus.Holder> holders) {
    return write(object("name", name, "revoked", holders(holders)));
  }

  static String ofDiagnosis(Diagnosis diagnosis) {
    return write(
        object(
            "safe", diagnosis.isSafe(),
            "nodes", diagnosis.nodes().stream().map(Json::node).toList(),
            "findings", diagnosis.findings().stream().map(Json::finding).toList()));
  }

  /** A constant as both forms of output spell it, such as {@code restart-wait}. */
  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static Map<String, @Nullable Object> lock(LockStatus lock) {
    return object(
        "name", lock.name(),
        "state", word(lock.state()),
        "holders", holders(lock.holders()),
        "waiters", lock.waiters(),
        "nodes", lock.nodes().stream().map(Json::view).toList());
  }

  private static Map<String, @Nullable Object> view(LockStatus.NodeView view) {
    Map<String, @Nullable Object> json = node(view.node());
    json.putAll(
        object(
            "answered", view.answered(),
            "holders", holders(view.holders()),
            "waiters", view.waiters()));
    return json;
  }

  private static List<?> holders(List<LockStatus.Holder> holders) {
    return holders.stream().map(Json::holder).toList();
  }

  private static Map<String, @Nullable Object> holder(LockStatus.Holder holder) {
    Optional<LockStatus.Details> details = holder.details();
    return object(
        "owner", holder.owner(),
        "mode", word(holder.mode()),
        "host", details.map(LockStatus.Details::host).orElse(null),
        "pid", details.map(LockStatus.Details::pid).orElse(null),
        "since", details.map(known -> known.since().toString()).orElse(null),
        "token", details.map(LockStatus.Details::token).orElse(null),
        "timeLeftMillis", holder.timeLeft().map(Duration::toMillis).orElse(null),
        "kept", holder.kept());
  }

  private static Map<String, @Nullable Object> node(NodeStatus node) {
    return object("node", node.node(), "state", word(node.state()), "detail", node.detail());
  }

  private static Map<String, @Nullable Object> finding(Diagnosis.Finding finding) {
    return object(
        "code", finding.code(),
        "severity", word(finding.severity()),
        "nodes", finding.nodes(),
        "problem", finding.problem(),
        "cure", finding.cure());
  }

  private static Map<String, @Nullable Object> object(@Nullable Object... namesAndValues) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      object.put(String.valueOf(namesAndValues[i]), namesAndValues[i + 1]);
    }
    return object;
  }

  private static String write(Object value) {
    return JsonWriter.indent("  ").string().value(value).done();
  }
}
