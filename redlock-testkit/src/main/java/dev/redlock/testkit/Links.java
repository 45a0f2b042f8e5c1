package dev.redlock.testkit;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * One client's network: a {@link Link} to each node. The faults here take the indexes of the nodes
 * that they strike, and strike all if none is given. Thread-safe.
 */
public final class Links implements AutoCloseable {
  private final List<Link> links;

  Links(List<Link> links) {
    this.links = links;
  }

  /** Returns the URIs to give the client, in the order of the nodes. */
  public List<String> uris() {
    return links.stream().map(Link::uri).toList();
  }

  /** Returns the link to a node, counting from 0. */
  public Link link(int node) {
    return links.get(node);
  }

  /** Returns all links, in the order of the nodes. */
  public List<Link> all() {
    return links;
  }

  /** See {@link Link#cut}. */
  public void cut(int... nodes) {
    select(nodes).forEach(Link::cut);
  }

  /** See {@link Link#silence}. */
  public void silence(int... nodes) {
    select(nodes).forEach(Link::silence);
  }

  /** See {@link Link#delay}. */
  public void delay(Duration roundTrip, int... nodes) {
    select(nodes).forEach(link -> link.delay(roundTrip));
  }

  /** See {@link Link#heal}. */
  public void heal(int... nodes) {
    select(nodes).forEach(Link::heal);
  }

  /** Closes all connections and stops listening. */
  @Override
  public void close() {
    links.forEach(Link::close);
  }

  private List<Link> select(int... nodes) {
    return nodes.length == 0 ? links : Arrays.stream(nodes).mapToObj(links::get).toList();
  }
}
