package dev.redlock.internal.transport;

import static dev.redlock.internal.transport.Session.command;
import static dev.redlock.internal.transport.Session.text;

import dev.redlock.NodeStatus.State;
import dev.redlock.internal.protocol.Client;
import dev.redlock.internal.script.ServerError;
import dev.redlock.internal.transport.NodeUri.Address;
import dev.redlock.internal.transport.Poller.Answer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * Finds the primary that a majority of the listed Sentinels name under one {@code config-epoch}.
 * Majorities overlap, so once one names a new primary, none can name the old one again.
 */
final class SentinelWatch extends Watch<SentinelWatch.Primary> {

  record Primary(Address address, long epoch) {}

  private final Dialer dialer;
  private final List<Address> sentinels;
  private final String name;
  private final Login login;
  private final Set<Address> tried = new HashSet<>();

  SentinelWatch(Dialer dialer, NodeUri.Sentinel sentinel, LongSupplier clock) {
    super(clock, dialer.uri().toString(), dialer.uri().addresses().size(), 1);
    this.dialer = dialer;
    this.sentinels = dialer.uri().addresses();
    this.name = sentinel.primaryName();
    this.login = new Login(sentinel.credentials(), null);
  }

  @Override
  void aim(Poller<Primary> poller) {
    poller.aimAt(sentinels.get(pollers.indexOf(poller)));
  }

  @Override
  boolean hasUntriedServer() {
    return false;
  }

  @Override
  Session open(Address address) throws NodeException {
    try {
      return dialer.open(address, login, 0);
    } catch (NodeException e) {
      throw e.health().state() == State.DENIED ? denied("refuses the credentials") : e;
    }
  }

  /**
   * The Sentinel that leads a failover shows the new epoch beside the old address in SENTINEL
   * MASTER. So the address comes from another command, between two equal readings of the epoch.
   */
  @Override
  Primary ask(Session session, Address address) throws NodeException {
    List<byte[]> details = command("SENTINEL", "MASTER", name);
    while (true) {
      session.write(
          List.of(details, command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name), details));
      long epoch = epochIn(list(session.read()));
      List<?> primary = list(session.read());
      if (epochIn(list(session.read())) == epoch) {
        int port = Integer.parseInt(text(primary.get(1)));
        return new Primary(new Address(text(primary.get(0)), port), epoch);
      }
    }
  }

  @Override
  void conclude(List<Answer<Primary>> answers, long now) {
    Location location = locations.get(0);
    int majority = Client.quorum(sentinels.size());
    for (Answer<Primary> answer : answers) {
      Primary primary = answer.value();
      List<Answer<Primary>> agreeing =
          answers.stream().filter(other -> other.value().equals(primary)).toList();
      if (agreeing.size() >= majority) {
        long askedAt = agreeing.get(majority - 1).askedAt();
        Address address = primary.address();
        location.found(new Sighting(address.toString(), address, primary.epoch(), askedAt));
        return;
      }
    }
    answers.forEach(answer -> tried.add(answer.from()));
    tried.addAll(failures.keySet());
    if (tried.size() == sentinels.size() || location.latest() != null) {
      location.notFound(
          stateOfFailures(sentinels.size() - majority + 1),
          withFailures(
              "has no primary that %d of its %d Sentinels agree on"
                  .formatted(majority, sentinels.size())));
    }
  }

  private static long epochIn(List<?> fields) throws NodeException {
    for (int i = 0; i + 1 < fields.size(); i += 2) {
      if (text(fields.get(i)).equals("config-epoch")) {
        return Long.parseLong(text(fields.get(i + 1)));
      }
    }
    throw new NodeException(State.UNSUPPORTED, "shows no config-epoch; use Redis's own Sentinel");
  }

  private static List<?> list(Object reply) throws NodeException {
    if (!(reply instanceof ServerError error)) {
      return (List<?>) reply;
    }
    if (error.message().startsWith("NOAUTH")) {
      throw denied("wants a password");
    }
    if (error.message().startsWith("NOPERM")) {
      throw new NodeException(
          State.DENIED, "denies a right; the user needs " + Transport.SENTINEL_ACL_COMMANDS);
    }
    if (error.message().contains("No such master")) {
      throw new NodeException(State.UNREACHABLE, "knows no primary of that name");
    }
    throw Greeting.isUnknownCommand(error)
        ? new NodeException(
            State.UNSUPPORTED, "is not a Sentinel; list the Sentinels, usually on port 26379")
        : new NodeException(error.health());
  }

  private static NodeException denied(String what) {
    return new NodeException(
        State.DENIED,
        what
            + "; give the Sentinels' own credentials before the '#' of the URI, as"
            + " ?sentinelPassword=...&sentinelUsername=...");
  }
}
