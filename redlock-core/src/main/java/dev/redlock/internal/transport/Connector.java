package dev.redlock.internal.transport;

import dev.redlock.internal.script.Keys;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** One node: where it stores things, and how to reach the server that is behind it now. */
public final class Connector {

  private final Dialer dialer;
  private final Keys keys;
  private final @Nullable Location location;
  private final OptionalInt slot;

  /** {@code location} is null for a node with a fixed address. */
  Connector(Dialer dialer, Keys keys, @Nullable Location location, OptionalInt slot) {
    this.dialer = dialer;
    this.keys = keys;
    this.location = location;
    this.slot = slot;
  }

  /** The entry of the node list that the node comes from. */
  public NodeUri uri() {
    return dialer.uri();
  }

  /** Where this node stores things. */
  public Keys keys() {
    return keys;
  }

  /** Opens a session to the server that is behind the node now. The caller closes it. */
  public Session open() throws NodeException {
    return open(locate());
  }

  /** Says which Sentinels or cluster members gave no answer when they were last asked, and why. */
  public List<String> failedWatchers() {
    return location == null ? List.of() : location.failedWatchers();
  }

  String name() {
    return slot.isEmpty()
        ? uri().toString()
        : "slot " + slot.getAsInt() + " of " + uri().addresses().getFirst();
  }

  Login login() {
    return dialer.login();
  }

  @Nullable Location location() {
    return location;
  }

  Sighting locate() throws NodeException {
    return location != null
        ? location.await()
        : new Sighting("", uri().addresses().getFirst(), 0, 0);
  }

  Session open(Sighting server) throws NodeException {
    try {
      return dialer.open(server.address());
    } catch (NodeException e) {
      throw naming(server, e);
    }
  }

  /** Checks the server, and returns the id under which it has its one vote. */
  String greet(Session session, Sighting server) throws NodeException {
    try {
      String runId = Greeting.check(session, uri(), server.address(), keys);
      return slot.isEmpty() ? runId : runId + '/' + slot.getAsInt();
    } catch (NodeException e) {
      throw naming(server, e);
    }
  }

  /** The name of a watched node does not show which server failed. */
  private NodeException naming(Sighting server, NodeException failure) {
    return location == null
        ? failure
        : new NodeException(
            failure.health().state(),
            "has the primary " + server.address() + ", which " + failure.health().detail());
  }
}
