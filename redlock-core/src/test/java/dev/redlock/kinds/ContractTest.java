package dev.redlock.kinds;

import dev.redlock.Deployment;
import dev.redlock.testkit.Links;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The contract on one to five separate servers, of which some are dead or frozen. */
class ContractTest extends ServerContract {
  private static final int DEAD = 5;
  private static final int FROZEN = 6;

  private static final Map<String, List<Integer>> SERVERS =
      new TreeMap<>(
          Map.of(
              "ONE_NODE", List.of(0),
              "THREE_NODES", List.of(2, 3, 4),
              "FIVE_NODES", List.of(0, 1, 2, 3, 4),
              "THREE_WITH_ONE_DEAD", List.of(DEAD, 0, 1),
              "FIVE_WITH_ONE_DEAD_AND_ONE_FROZEN", List.of(2, DEAD, 3, FROZEN, 4)));

  @RegisterExtension static final Deployment deployment = new Deployment(7);

  @Override
  protected List<Layout> layouts() {
    deployment.node(DEAD).kill();
    deployment.node(FROZEN).freeze();
    return SERVERS.keySet().stream()
        .map(name -> new Layout(name, pick(name, deployment.nodes().uris()), live(name).size()))
        .toList();
  }

  @Override
  protected List<Store> stores(Layout layout) {
    return live(layout.name()).stream().map(deployment::node).map(Store::of).toList();
  }

  @Override
  protected Outage prepareOutage() {
    Links links = deployment.nodes().newLinks();
    return new Outage(layout -> pick(layout.name(), links.uris()), links::cut);
  }

  private static List<String> pick(String layout, List<String> uris) {
    return SERVERS.get(layout).stream().map(uris::get).toList();
  }

  private static List<Integer> live(String layout) {
    return SERVERS.get(layout).stream().filter(server -> server < DEAD).toList();
  }
}
