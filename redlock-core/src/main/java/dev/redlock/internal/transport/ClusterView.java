package dev.redlock.internal.transport;

import dev.redlock.internal.transport.NodeUri.Address;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * One member's answer to CLUSTER SLOTS.
 *
 * @param owners the primary of each of our slots that has one
 * @param ids the id of every primary and replica
 */
record ClusterView(Map<Integer, Member> owners, Map<Address, String> ids) {

  /** The id stays the same under every address of a server. */
  record Member(String id, Address address) {}

  /** Each range of the reply is its first slot, its last slot, the primary and the replicas. */
  static ClusterView parse(List<?> ranges, List<Integer> slots, Address asked) {
    Map<Integer, Member> owners = new HashMap<>();
    Map<Address, String> ids = new HashMap<>();
    for (Object entry : ranges) {
      List<?> range = (List<?>) entry;
      for (Object server : range.subList(2, range.size())) {
        Member member = member((List<?>) server, asked);
        ids.put(member.address(), member.id());
      }
      for (int slot : slots) {
        if ((Long) range.get(0) <= slot && slot <= (Long) range.get(1)) {
          owners.put(slot, member((List<?>) range.get(2), asked));
        }
      }
    }
    return new ClusterView(owners, ids);
  }

  private static Member member(List<?> server, Address asked) {
    String host = server.get(0) instanceof byte[] announced ? Session.text(announced) : "";
    boolean unknown = host.isEmpty() || host.equals("?");
    int port = Math.toIntExact((Long) server.get(1));
    return new Member(
        Session.text(server.get(2)),
        new Address(unknown ? asked.host() : host.toLowerCase(Locale.ROOT), port));
  }
}
