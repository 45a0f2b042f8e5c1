package dev.redlock.simulator;

import java.util.List;

/** What can go wrong. {@link FaultInjector} decides when, and {@link FaultEffects} does it. */
enum Fault {
  /** One message is late, and so is all that follows it on its connection. */
  DELAY,
  /** A client's traffic with some nodes is held back, one way or both, and arrives later. */
  SILENCE,
  /** A client's connections to some nodes are reset, and new ones are refused for a while. */
  CUT,
  LOST_WAKE_UP,
  CLIENT_PAUSE,
  CLIENT_CRASH,
  CLIENT_CLOSE,
  CLIENT_WALL_CLOCK_JUMP,
  /** A pause during which the client's monotonic clock stops too. */
  CLIENT_SUSPEND,
  NODE_FREEZE,
  /** One of a minority stops answering for good. */
  NODE_DEATH,
  SCRIPT_FLUSH,
  OUT_OF_MEMORY,
  RESTART_EMPTY,
  RESTART_FROM_SNAPSHOT,
  FLUSH,
  /** Any keys go, and under an {@code allkeys} policy the state hash may be among them. */
  EVICTION,
  /** A lagging replica is promoted. The next failover of that node is a fail-back. */
  FAILOVER,
  /** A failover of which one client does not hear, so it stays with the old primary. */
  SPLIT_BRAIN,
  /** A Cluster's slot moves to another shard. */
  SLOT_MOVE,
  /** A shard answers ASK, TRYAGAIN or CLUSTERDOWN for a while. */
  SLOT_REFUSAL,
  /** Every node loses everything at once. */
  TOTAL_LOSS,
  NODE_CLOCK_BACK,
  /** Forward by up to two leases, which clients may or may not notice. */
  NODE_CLOCK_FORWARD,
  /** Forward by an hour, which every client that has heard from the node must notice. */
  NODE_CLOCK_LEAP,
  /** Forward and back between two commands: keys expire, and nobody can notice. */
  NODE_CLOCK_BLIP,
  /** Far outside the drift allowance, for a while. */
  NODE_CLOCK_RATE,
  /** A client makes more calls at once than it admits to the nodes. */
  BURST,
  /** An operator revokes a lease. */
  REVOCATION;

  /** Those that void no promise. */
  static final List<Fault> HARMLESS =
      List.of(
          DELAY,
          SILENCE,
          CUT,
          LOST_WAKE_UP,
          CLIENT_PAUSE,
          CLIENT_CRASH,
          CLIENT_CLOSE,
          CLIENT_WALL_CLOCK_JUMP,
          NODE_FREEZE,
          NODE_DEATH,
          SCRIPT_FLUSH,
          OUT_OF_MEMORY,
          EVICTION,
          EVICTION,
          NODE_CLOCK_BACK,
          REVOCATION);

  static final List<Fault> DATA_LOSS =
      List.of(RESTART_EMPTY, RESTART_FROM_SNAPSHOT, FLUSH, EVICTION, FAILOVER, TOTAL_LOSS);

  /** Those that no lease may be lost to, if the node is back in time. */
  static final List<Fault> SURVIVABLE = List.of(RESTART_EMPTY, FLUSH, EVICTION, TOTAL_LOSS);

  static final List<Fault> OF_SENTINEL = List.of(FAILOVER, SPLIT_BRAIN);

  static final List<Fault> OF_A_CLUSTER = List.of(FAILOVER, SPLIT_BRAIN, SLOT_MOVE, SLOT_REFUSAL);

  static final List<Fault> BAD_CLOCKS =
      List.of(
          CLIENT_SUSPEND, NODE_CLOCK_FORWARD, NODE_CLOCK_LEAP, NODE_CLOCK_BLIP, NODE_CLOCK_RATE);
}
