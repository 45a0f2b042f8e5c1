package dev.redlock.micrometer;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The values of tags. Each value makes a new time series, so their number has a limit. */
final class LockTags {
  private static final int MAX_GROUPS = 100;
  private static final String OTHER_GROUP = "other";

  private final Function<String, @Nullable String> groupOfName;
  private final Set<String> groups = ConcurrentHashMap.newKeySet();

  LockTags(Function<String, @Nullable String> groupOfName) {
    this.groupOfName = Objects.requireNonNull(groupOfName, "groupOfName");
  }

  String group(List<String> names) {
    String group = groupOfName.apply(names.getFirst());
    if (group != null && !groups.contains(group) && groups.size() < MAX_GROUPS) {
      groups.add(group);
    }
    return group != null && groups.contains(group) ? group : OTHER_GROUP;
  }

  static String lowerCase(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT);
  }
}
