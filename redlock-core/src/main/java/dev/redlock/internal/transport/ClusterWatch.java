package dev.redlock.internal.transport;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Times;
import dev.redlock.internal.script.ServerError;
import dev.redlock.internal.transport.ClusterView.Member;
import dev.redlock.internal.transport.NodeUri.Address;
import dev.redlock.internal.transport.Poller.Answer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the primaries of our slots in a Redis Cluster.
 *
 * <p>A primary that was frozen and replaced still claims its slots when it wakes. So another member
 * must name it, and its own word counts only if no other member answers. Three members are asked at
 * once: if one of them fails, each primary is still named by a member other than itself.
 */
final class ClusterWatch extends Watch<ClusterView> {

  private static final int POLLERS = 3;

  /** For this long, any other member is preferred to one that has failed. */
  private static final long AVOID = 5000 * Times.MILLI;

  private final Dialer dialer;
  private final List<Integer> slots;

  /** The members in the recent answers. They are kept while nobody answers. */
  private Map<Address, String> members = Map.of();

  ClusterWatch(Dialer dialer, List<Integer> slots, LongSupplier clock) {
    super(clock, dialer.uri().addresses().getFirst().toString(), POLLERS, slots.size());
    this.dialer = dialer;
    this.slots = slots;
  }

  /** Prefers our primaries, which the client must reach anyway and which seldom fail together. */
  @Override
  synchronized void aim(Poller<ClusterView> poller) {
    Set<Address> free = candidates();
    pollers.stream()
        .filter(other -> !other.equals(poller))
        .map(Poller::target)
        .forEach(free::remove);
    long now = clock.getAsLong();
    poller.aimAt(
        free.stream()
            .min(
                Comparator.<Address>comparingLong(each -> Math.max(failedAt(each), now - AVOID))
                    .thenComparing(each -> !isOurPrimary(each))
                    .thenComparing(each -> !members.containsKey(each))
                    .thenComparing(each -> !each.equals(poller.target()))
                    .thenComparingLong(this::failedAt))
            .orElse(null));
  }

  @Override
  boolean hasUntriedServer() {
    Set<Address> untried = candidates();
    untried.removeAll(failures.keySet());
    pollers.stream().map(Poller::target).forEach(untried::remove);
    return !untried.isEmpty();
  }

  @Override
  Session open(Address address) throws NodeException {
    return dialer.open(address);
  }

  @Override
  ClusterView ask(Session session, Address address) throws NodeException {
    List<byte[]> auth = session.authCommand(dialer.login().latest());
    if (auth != null && session.ask(auth.toArray()) instanceof ServerError) {
      session.authFailed();
    }
    Object reply = session.ask("CLUSTER", "SLOTS");
    if (reply instanceof ServerError error) {
      throw refusal(error);
    }
    ClusterView view = ClusterView.parse((List<?>) reply, slots, address);
    if (view.ids().isEmpty()) {
      throw new NodeException(State.UNREACHABLE, "knows no slots, so it has not joined a cluster");
    }
    return view;
  }

  @Override
  void conclude(List<Answer<ClusterView>> answers, long now) {
    if (!answers.isEmpty()) {
      members = new LinkedHashMap<>();
      answers.forEach(answer -> members.putAll(answer.value().ids()));
      failures.keySet().retainAll(candidates());
    }
    // A seed's name may lead to any member, so its answer only tells us whom to ask.
    Map<String, Answer<ClusterView>> byMember = new LinkedHashMap<>();
    for (Answer<ClusterView> answer : answers) {
      String id = answer.value().ids().get(answer.from());
      if (id != null) {
        byMember.putIfAbsent(id, answer);
      }
    }
    for (int node = 0; node < slots.size(); node++) {
      if (!byMember.isEmpty()) {
        locate(slots.get(node), locations.get(node), byMember, now);
      } else if (failures
          .keySet()
          .containsAll(members.isEmpty() ? candidates() : members.keySet())) {
        locations
            .get(node)
            .notFound(stateOfFailures(1), withFailures("has no member that can be used"));
      }
    }
  }

  private void locate(
      int slot, Location location, Map<String, Answer<ClusterView>> byMember, long now) {
    Map<String, List<String>> supporters = new HashMap<>();
    byMember.forEach((id, answer) -> {
      Member owner = answer.value().owners().get(slot);
      supporters.computeIfAbsent(owner == null ? "" : owner.id(), key -> new ArrayList<>()).add(id);
    });
    String owner = mostNamed(supporters);
    if (owner == null || owner.isEmpty()) {
      location.notFound(
          State.UNREACHABLE,
          owner == null
              ? "has no primary that the cluster's members agree on"
              : "has no primary; assign all slots of the cluster");
      return;
    }
    for (String id : supporters.getOrDefault(owner, List.of())) {
      Answer<ClusterView> answer = byMember.get(id);
      Member named = answer == null ? null : answer.value().owners().get(slot);
      if (answer != null && named != null && (!id.equals(owner) || othersAreSilent(owner, now))) {
        location.found(new Sighting(owner, named.address(), 0, answer.askedAt()));
        return;
      }
    }
  }

  /** A member that is cut off from the others keeps its old view, and is outvoted. */
  private static @Nullable String mostNamed(Map<String, List<String>> supporters) {
    int most = supporters.values().stream().mapToInt(List::size).max().orElse(0);
    List<String> leaders =
        supporters.entrySet().stream()
            .filter(entry -> entry.getValue().size() == most)
            .map(Map.Entry::getKey)
            .toList();
    return leaders.size() == 1 ? leaders.getFirst() : null;
  }

  private boolean othersAreSilent(String id, long now) {
    Set<Address> silent = new HashSet<>(failures.keySet());
    pollers.stream()
        .filter(poller -> poller.isOverdue(now))
        .map(Poller::target)
        .forEach(silent::add);
    return members.entrySet().stream()
        .allMatch(member -> member.getValue().equals(id) || silent.contains(member.getKey()));
  }

  private Set<Address> candidates() {
    Set<Address> candidates = new LinkedHashSet<>(members.keySet());
    candidates.addAll(dialer.uri().addresses());
    return candidates;
  }

  private boolean isOurPrimary(Address address) {
    return locations.stream()
        .map(Location::latest)
        .anyMatch(sighting -> sighting != null && sighting.address().equals(address));
  }

  private long failedAt(Address address) {
    Failure failure = failures.get(address);
    return failure == null ? Long.MIN_VALUE : failure.at();
  }

  private static NodeException refusal(ServerError error) {
    if (error.message().startsWith("NOPERM")) {
      return new NodeException(
          State.DENIED, "denies a right; the user needs " + Transport.CLUSTER_ACL_COMMANDS);
    }
    return error.message().contains("cluster support disabled") || Greeting.isUnknownCommand(error)
        ? new NodeException(
            State.UNSUPPORTED, "is not a Redis Cluster; leave -cluster out of the URI's scheme")
        : new NodeException(error.health());
  }
}
