package dev.redlock.testkit.standin;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.luaj.vm2.LuaString;

/** A sorted set with whole scores. It is a list, because the script's sets are small. */
final class SortedSet {

  record Member(LuaString name, long score) {}

  private static final Comparator<Member> ORDER =
      Comparator.comparingLong(Member::score).thenComparing(member -> Text.of(member.name()));

  final List<Member> members = new ArrayList<>();

  SortedSet copy() {
    SortedSet copy = new SortedSet();
    copy.members.addAll(members);
    return copy;
  }

  @Nullable Member find(LuaString name) {
    for (Member member : members) {
      if (member.name().raweq(name)) {
        return member;
      }
    }
    return null;
  }

  /** A negative rank counts from the end. */
  List<Member> byRank(long first, long last) {
    long from = Math.max(0, first < 0 ? first + members.size() : first);
    long to = Math.min(members.size(), (last < 0 ? last + members.size() : last) + 1);
    return from < to ? members.subList((int) from, (int) to) : List.of();
  }

  List<Member> byScore(String min, String max) {
    long least = bound(min, 1);
    long most = bound(max, -1);
    List<Member> found = new ArrayList<>(members);
    found.removeIf(member -> member.score() < least || member.score() > most);
    return found;
  }

  private static long bound(String text, int inward) {
    if (text.endsWith("inf")) {
      return text.startsWith("-") ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return text.startsWith("(") ? Long.parseLong(text.substring(1)) + inward : Long.parseLong(text);
  }

  /** Returns what it replaced. */
  @Nullable Member add(Member member) {
    Member earlier = find(member.name());
    members.remove(earlier);
    members.add(member);
    members.sort(ORDER);
    return earlier;
  }
}
