package dev.redlock.testkit.standin;

import dev.redlock.testkit.standin.SortedSet.Member;
import java.util.ArrayList;
import java.util.List;
import org.luaj.vm2.LuaString;
import org.luaj.vm2.LuaValue;

/** The commands on sorted sets. */
final class SortedSetCommands {

  private SortedSetCommands() {}

  static LuaValue add(Request request) {
    boolean countsChanges = request.text(3).equals("CH");
    boolean onlyKnown = request.text(3).equals("XX");
    int first = countsChanges || onlyKnown ? 4 : 3;
    request.needsPairsFrom(first);
    SortedSet set = onlyKnown ? read(request) : request.write(SortedSet.class, SortedSet::new);
    return request.count(
        first,
        2,
        i -> {
          if (onlyKnown && set.find(request.word(i + 1)) == null) {
            return false;
          }
          Member earlier = set.add(new Member(request.word(i + 1), request.number(i)));
          return earlier == null || (countsChanges && earlier.score() != request.number(i));
        });
  }

  static LuaValue size(Request request) {
    return LuaValue.valueOf(read(request).members.size());
  }

  static LuaValue count(Request request) {
    return LuaValue.valueOf(inScoreRange(request).size());
  }

  static LuaValue score(Request request) {
    Member member = read(request).find(request.word(3));
    return member == null ? LuaValue.FALSE : Lua.text(member.score());
  }

  static LuaValue byRank(Request request) {
    return show(request, read(request).byRank(request.number(3), request.number(4)));
  }

  static LuaValue byScore(Request request) {
    return show(request, inScoreRange(request));
  }

  static LuaValue remove(Request request) {
    SortedSet set = read(request);
    LuaValue removed = request.count(3, 1, i -> set.members.remove(set.find(request.word(i))));
    request.deleteKeyIf(set.members.isEmpty());
    return removed;
  }

  static LuaValue removeByScore(Request request) {
    List<Member> doomed = inScoreRange(request);
    List<Member> members = read(request).members;
    members.removeAll(doomed);
    request.deleteKeyIf(members.isEmpty());
    return LuaValue.valueOf(doomed.size());
  }

  private static List<Member> inScoreRange(Request request) {
    return read(request).byScore(request.text(3), request.text(4));
  }

  private static LuaValue show(Request request, List<Member> found) {
    boolean withScores = false;
    List<Member> members = found;
    for (int i = 5; i <= request.size(); i++) {
      switch (request.text(i)) {
        case "WITHSCORES" -> withScores = true;
        case "LIMIT" -> {
          members = members.stream().skip(request.number(++i)).limit(request.number(++i)).toList();
        }
        default -> throw request.notModelled();
      }
    }
    List<LuaString> shown = new ArrayList<>();
    for (Member member : members) {
      shown.add(member.name());
      if (withScores) {
        shown.add(Lua.text(member.score()));
      }
    }
    return Lua.listOf(shown);
  }

  private static SortedSet read(Request request) {
    return request.read(SortedSet.class, SortedSet::new);
  }
}
