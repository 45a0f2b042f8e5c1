package dev.redlock.internal.client;

import dev.redlock.LockStatus;
import dev.redlock.LockStatus.NodeView;
import dev.redlock.NodeStatus;
import dev.redlock.internal.protocol.Holder;
import dev.redlock.internal.protocol.Owners;
import dev.redlock.internal.protocol.Reply;
import dev.redlock.internal.protocol.Reply.Occupant;
import dev.redlock.internal.protocol.Round;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** The nodes' views of one name, and what they add up to. */
final class LockInspection {

  private final Round round;
  private final int quorum;
  private final List<NodeView> views = new ArrayList<>();
  private final Map<Holder, List<Occupant>> sightings = new LinkedHashMap<>();

  LockInspection(Round round, List<NodeStatus> nodes, int quorum) {
    this.round = round;
    this.quorum = quorum;
    for (NodeStatus node : nodes) {
      if (round.reply(views.size()) instanceof Reply.Seen seen) {
        List<LockStatus.Holder> holders = new ArrayList<>();
        for (Occupant occupant : seen.holders()) {
          sightings.computeIfAbsent(occupant.holder(), holder -> new ArrayList<>()).add(occupant);
          holders.add(
              holder(occupant.holder(), occupant.token(), occupant.timeLeft(), occupant.kept()));
        }
        views.add(new NodeView(node, true, List.copyOf(holders), seen.waiters()));
      } else {
        views.add(new NodeView(node, false, List.of(), 0));
      }
    }
  }

  Round round() {
    return round;
  }

  boolean isEmpty() {
    return sightings.isEmpty();
  }

  /** The holders of this library that any node shows. */
  List<Holder> ownHolders() {
    return sightings.keySet().stream()
        .filter(holder -> Owners.originOf(holder.owner()) != null)
        .toList();
  }

  LockStatus status() {
    List<LockStatus.Holder> holders = new ArrayList<>();
    sightings.forEach((holder, seen) -> {
      if (seen.size() >= quorum) {
        holders.add(holder(holder));
      }
    });
    // A node that does not vote may have forgotten the holder.
    long free =
        views.stream()
            .filter(view -> view.answered() && view.holders().isEmpty())
            .filter(view -> view.node().state() == NodeStatus.State.VOTING)
            .count();
    return new LockStatus(
        round.op().spec().names().getFirst(),
        !holders.isEmpty()
            ? LockStatus.State.HELD
            : free >= quorum ? LockStatus.State.FREE : LockStatus.State.UNKNOWN,
        List.copyOf(holders),
        views.stream().mapToInt(NodeView::waiters).max().orElse(0),
        List.copyOf(views));
  }

  /** The token is the one that most nodes show; the time left lasts until the quorum is gone. */
  LockStatus.Holder holder(Holder holder) {
    List<Occupant> seen = Objects.requireNonNull(sightings.get(holder));
    List<Long> tokens = seen.stream().map(Occupant::token).toList();
    // Unsigned, so that "never" (-1) sorts last.
    List<Long> times = seen.stream().map(Occupant::timeLeft).sorted(Long::compareUnsigned).toList();
    return holder(
        holder,
        Collections.max(
            tokens, Comparator.comparingInt(token -> Collections.frequency(tokens, token))),
        times.get(Math.max(0, times.size() - quorum)),
        // A node that the holder cannot reach takes it for gone.
        seen.stream().filter(Occupant::kept).count() >= Math.min(quorum, seen.size()));
  }

  private static LockStatus.Holder holder(
      Holder holder, long token, long millisLeft, boolean kept) {
    return new LockStatus.Holder(
        holder.owner(),
        holder.spec().mode(),
        Optional.ofNullable(Owners.originOf(holder.owner()))
            .map(origin ->
                new LockStatus.Details(
                    origin.host(),
                    origin.pid(),
                    Instant.ofEpochMilli(origin.sinceMillis()),
                    token)),
        millisLeft < 0 ? Optional.empty() : Optional.of(Duration.ofMillis(millisLeft)),
        kept);
  }
}
