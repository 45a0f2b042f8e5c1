package dev.redlock.testkit;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A real Redis Cluster on free loopback ports. It replaces a primary that has been silent for a
 * second, if it has replicas and at least three shards. Shards are counted from 0, in the order of
 * their slots. Each method returns once its effect holds. Thread-safe.
 *
 * <pre>{@code
 * try (RedisCluster cluster = RedisCluster.start(3, 1);
 *     Redlock redlock = Redlock.builder().nodes(cluster.uri()).build()) {
 *   cluster.killPrimary(0);
 * }
 * }</pre>
 */
public final class RedisCluster implements AutoCloseable {
  /** A replica gives up a requested failover after five seconds. */
  private static final Duration FAILOVER_RETRY = Duration.ofSeconds(6);

  private final NodeSettings settings;
  private final List<RedisNode> members;
  private final List<List<RedisNode>> shards;
  private final List<SlotMove> moves = new CopyOnWriteArrayList<>();

  RedisCluster(
      NodeSettings groupSettings, int shardCount, int replicasPerShard, List<Integer> ports) {
    if (shardCount < 1 || replicasPerShard < 0) {
      throw new IllegalArgumentException(
          "A cluster needs 1 or more shards with 0 or more replicas each, not %d with %d"
              .formatted(shardCount, replicasPerShard));
    }
    int size = 1 + replicasPerShard;
    settings = groupSettings.withDefaults(ClusterSetup.CONFIGURATION);
    members = Servers.start(settings, shardCount * size, ports);
    shards =
        IntStream.range(0, shardCount)
            .mapToObj(shard -> members.subList(shard * size, (shard + 1) * size))
            .toList();
    try {
      ClusterSetup.join(shards);
      awaitHealthy();
      RestartWait.skipForNewServers(settings, this::skipRestartWait);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Starts a plain cluster. {@link RedisNodes.Builder#startCluster} adds passwords and TLS. */
  public static RedisCluster start(int shards, int replicasPerShard) {
    return RedisNodes.builder(shards).startCluster(replicasPerShard);
  }

  /** Returns the {@code redis-cluster://} URI, with credentials and every member as a seed. */
  public String uri() {
    return settings.uri("cluster", members);
  }

  /** Like {@link #uri()}, with only this seed. */
  public String uri(RedisNode seed) {
    return settings.uri("cluster", List.of(seed));
  }

  /** Returns all primaries and replicas. */
  public List<RedisNode> members() {
    return members;
  }

  /** Returns each shard's present primary. */
  public List<RedisNode> primaries() {
    return IntStream.range(0, shards.size()).mapToObj(this::primaryOfShard).toList();
  }

  /** Returns the slot of a key. */
  public int slotOf(String key) {
    return (int) running().getFirst().callForLong("CLUSTER", "KEYSLOT", key);
  }

  /** Returns the shard that owns a slot. */
  public int shardOf(int slot) {
    return members.indexOf(primaryOf(slot)) / shards.getFirst().size();
  }

  /** Returns the primary that owns a slot, once all running members name the same one. */
  public RedisNode primaryOf(int slot) {
    return Io.awaitValue(() -> agreedOwner(slot), () -> failure("agree on slot " + slot));
  }

  /** Returns the other members of the shard that owns a slot. */
  public List<RedisNode> replicasOf(int slot) {
    RedisNode primary = primaryOf(slot);
    return shards.get(shardOf(slot)).stream().filter(member -> !member.equals(primary)).toList();
  }

  /** Kills a slot's primary, and returns its successor once the cluster serves commands again. */
  public RedisNode killPrimary(int slot) {
    return replacePrimary(slot, RedisNode::kill);
  }

  /** Like {@link #killPrimary}, but freezes the primary. Get it first, to thaw it later. */
  public RedisNode freezePrimary(int slot) {
    return replacePrimary(slot, RedisNode::freeze);
  }

  /** Waits until the cluster serves commands and the slot has a new primary, and returns that. */
  public RedisNode awaitSuccessor(int slot, RedisNode old) {
    await(() -> hasSuccessor(slot, old), "replace " + old + " for slot " + slot);
    return primaryOf(slot);
  }

  /**
   * Swaps a slot's primary with a replica, and returns the new primary. This is {@code CLUSTER
   * FAILOVER}, which loses no write. If replication is stalled, it adds {@code FORCE}.
   */
  public RedisNode failOver(int slot) {
    RedisNode old = primaryOf(slot);
    RedisNode replica = runningReplicaOf(slot);
    long[] nextRequest = {System.nanoTime()};
    await(
        () -> {
          if (System.nanoTime() - nextRequest[0] >= 0 && !isPrimary(replica)) {
            Object[] words =
                isCaughtUp(replica)
                    ? new Object[] {"FAILOVER"}
                    : new Object[] {"FAILOVER", "FORCE"};
            replica.call("CLUSTER", words);
            nextRequest[0] = System.nanoTime() + FAILOVER_RETRY.toNanos();
          }
          return hasSuccessor(slot, old);
        },
        "fail over from " + old + " to " + replica);
    return primaryOf(slot);
  }

  /** Calls {@link RedisNode#stallReplication} on each running member, so a failover loses data. */
  public void stallReplication() {
    running().forEach(RedisNode::stallReplication);
  }

  /** Moves a slot with its keys to another shard. */
  public void moveSlot(int slot, int toShard) {
    startMove(slot, toShard).finish();
  }

  /** Starts to move a slot to another shard, and stops before the first key. */
  public SlotMove startMove(int slot, int toShard) {
    SlotMove move = new SlotMove(this, slot, toShard);
    moves.add(move);
    return move;
  }

  /**
   * Thaws frozen members, restarts dead ones and resumes replication. Returns once all members
   * agree and all replicas have caught up. A primary that was replaced comes back as a replica.
   */
  public void heal() {
    members.forEach(RedisNode::restore);
    members.forEach(RedisNode::resumeReplication);
    awaitHealthy();
  }

  /** Readies the cluster for another test: {@link #heal}, and each slot back on its first shard. */
  public void restore() {
    heal();
    moves.forEach(SlotMove::finish);
    for (int slot : moves.stream().map(SlotMove::slot).distinct().toList()) {
      int home = 0;
      while (slot >= ClusterSetup.firstSlot(home + 1, shards.size())) {
        home++;
      }
      if (shardOf(slot) != home) {
        moveSlot(slot, home);
      }
    }
    moves.clear();
  }

  /** Like {@link RedisNodes#skipRestartWait}. Call it after {@link #restore} between tests. */
  public void skipRestartWait() {
    RestartWait.skip(settings, settings.asDefaultUser().uri("cluster", running()));
  }

  /** Kills all members and removes all files. */
  @Override
  public void close() {
    members.forEach(RedisNode::close);
  }

  RedisNode primaryOfShard(int shard) {
    List<RedisNode> candidates = shards.get(shard);
    return Io.awaitValue(
        () -> {
          List<RedisNode> found =
              candidates.stream()
                  .filter(member -> member.isRunning() && isPrimary(member))
                  .toList();
          return found.size() == 1 ? Optional.of(found.getFirst()) : Optional.empty();
        },
        () -> failure("give shard " + shard + " one running primary"));
  }

  private RedisNode replacePrimary(int slot, Consumer<RedisNode> fault) {
    if (shards.size() < 3) {
      throw new IllegalStateException("A cluster needs three shards to replace a failed primary");
    }
    runningReplicaOf(slot);
    RedisNode old = primaryOf(slot);
    fault.accept(old);
    return awaitSuccessor(slot, old);
  }

  private RedisNode runningReplicaOf(int slot) {
    return replicasOf(slot).stream()
        .filter(RedisNode::isRunning)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException("Slot " + slot + " has no running replica"));
  }

  private boolean hasSuccessor(int slot, RedisNode old) {
    return agreedOwner(slot).filter(owner -> !owner.equals(old)).isPresent()
        && running().stream().allMatch(ClusterView::servesCommands);
  }

  private Optional<RedisNode> agreedOwner(int slot) {
    if (slot < 0 || slot >= ClusterSetup.SLOTS) {
      throw new IllegalArgumentException("A slot is from 0 to 16383, not " + slot);
    }
    List<Optional<Integer>> ports =
        running().stream().map(m -> ClusterView.of(m).portOfOwner(slot)).distinct().toList();
    return members.stream().filter(m -> ports.equals(List.of(Optional.of(m.port())))).findFirst();
  }

  private void awaitHealthy() {
    await(() -> members.stream().allMatch(ClusterView::servesCommands) && allAgree(), "settle");
  }

  private boolean allAgree() {
    List<ClusterView> views = members.stream().map(ClusterView::of).distinct().toList();
    return views.size() == 1
        && views.getFirst().knowsAll(members.size())
        && views.getFirst().replicas() == members.size() - shards.size()
        && members.stream().allMatch(member -> isPrimary(member) || isCaughtUp(member));
  }

  private static boolean isPrimary(RedisNode member) {
    return member.info("role").equals("master");
  }

  private static boolean isCaughtUp(RedisNode replica) {
    return replica.info("master_link_status").equals("up");
  }

  private List<RedisNode> running() {
    return members.stream().filter(RedisNode::isRunning).toList();
  }

  private void await(BooleanSupplier condition, String goal) {
    Io.await(condition, () -> failure(goal));
  }

  private String failure(String goal) {
    return running().stream()
        .map(member -> member + " sees:\n" + member.call("CLUSTER", "NODES"))
        .collect(joining("\n", "The cluster did not " + goal + ".\n", ""));
  }
}
