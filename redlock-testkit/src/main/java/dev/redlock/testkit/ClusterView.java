package dev.redlock.testkit;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** What one member believes about its cluster, from {@code CLUSTER NODES}. */
record ClusterView(List<Member> members) {
  /**
   * One line of the answer, without the parts that differ between members that agree.
   *
   * @param primaryId the id of the member that this one replicates, or "-"
   * @param doubtful whether it seems to be down, or is still being introduced
   * @param slots single slots and ranges, such as {@code 0-5460}
   */
  record Member(int port, String primaryId, boolean doubtful, List<String> slots) {
    static Member parse(String line) {
      List<String> words = Arrays.asList(line.split(" ", -1));
      String address = words.get(1);
      return new Member(
          Integer.parseInt(address.substring(address.indexOf(':') + 1, address.indexOf('@'))),
          words.get(3),
          words.get(2).matches(".*\\b(fail|handshake|noaddr)\\b.*"),
          // A slot that is on the move is listed again, in brackets.
          words.stream().skip(8).filter(word -> !word.startsWith("[")).toList());
    }

    boolean owns(int slot) {
      return slots.stream()
          .map(range -> range.split("-", -1))
          .anyMatch(ends ->
              Integer.parseInt(ends[0]) <= slot && slot <= Integer.parseInt(ends[ends.length - 1]));
    }
  }

  static ClusterView of(RedisNode member) {
    return new ClusterView(
        String.valueOf(member.call("CLUSTER", "NODES"))
            .lines()
            .map(Member::parse)
            .sorted(Comparator.comparingInt(Member::port))
            .toList());
  }

  static String idOf(RedisNode member) {
    return String.valueOf(member.call("CLUSTER", "MYID"));
  }

  static boolean servesCommands(RedisNode member) {
    return String.valueOf(member.call("CLUSTER", "INFO")).contains("cluster_state:ok");
  }

  Optional<Integer> portOfOwner(int slot) {
    return members.stream().filter(member -> member.owns(slot)).map(Member::port).findFirst();
  }

  boolean knowsAll(int count) {
    return members.size() == count && members.stream().noneMatch(Member::doubtful);
  }

  long replicas() {
    return members.stream().filter(member -> !member.primaryId().equals("-")).count();
  }
}
