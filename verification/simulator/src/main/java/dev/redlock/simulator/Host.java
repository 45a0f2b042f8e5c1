package dev.redlock.simulator;

import dev.redlock.testkit.standin.Server;

/** One server process at one address. A restart makes a new one at the same address. */
final class Host {

  final String address;
  final Server server;

  /** How far its wall clock is ahead of its node's. */
  final long clockOffset;

  long frozenUntil;
  long downUntil;

  /** How long it stays busy after each operation of a batch. */
  long timePerOperation;

  /** In a Cluster, the error with which it answers a script because of the slot; or empty. */
  String redirection = "";

  Host(String address, Server server, long clockOffset) {
    this.address = address;
    this.server = server;
    this.clockOffset = clockOffset;
  }

  void workOn(int operations, long now) {
    frozenUntil = Math.max(frozenUntil, now + operations * timePerOperation);
  }
}
