package dev.redlock.benchmarks;

import dev.redlock.RedlockAdmin;
import dev.redlock.benchmarks.Workload.Fault;
import dev.redlock.benchmarks.Workload.Flavour;
import dev.redlock.benchmarks.Workload.Network;
import dev.redlock.benchmarks.subjects.Endpoints;
import dev.redlock.benchmarks.subjects.Subject;
import dev.redlock.jdbc.Schema;
import dev.redlock.testkit.Certificates;
import dev.redlock.testkit.ChildProcess;
import dev.redlock.testkit.FullCache;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisCluster;
import dev.redlock.testkit.RedisNodes;
import dev.redlock.testkit.SqlServer;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/** The servers that all subjects share. The nodes start at once, and the others when first used. */
final class Servers implements AutoCloseable {
  private static final Duration FAR = Duration.ofMillis(2);

  private final Map<Flavour, RedisNodes> nodes = new EnumMap<>(Flavour.class);
  private final Map<Subject, Ensemble> ensembles = new EnumMap<>(Subject.class);
  private final Map<Flavour, List<String>> uris = new EnumMap<>(Flavour.class);
  private @Nullable RedisCluster cluster;
  private @Nullable Links far;
  private @Nullable SqlServer postgres;

  Servers(List<Workload> workloads) {
    Map<Flavour, Integer> counts = new EnumMap<>(Map.of(Flavour.PLAIN, Network.FIVE.nodes()));
    workloads.stream()
        .map(Workload::network)
        .forEach(network -> counts.merge(network.flavour(), network.nodes(), Math::max));
    counts.forEach((flavour, count) -> {
      uris.put(flavour, start(flavour, RedisNodes.builder(count)));
      try (RedlockAdmin admin =
          new Endpoints(uris(flavour), authority(flavour), "").builder().buildAdmin()) {
        admin.skipRestartWait();
      }
    });
  }

  private List<String> start(Flavour flavour, RedisNodes.Builder builder) {
    if (flavour == Flavour.CLUSTER) {
      // Redis's own default, so that the members gossip as seldom as they usually do.
      cluster = builder.config("cluster-node-timeout", "15000").startCluster(0);
      return List.of(cluster.uri());
    }
    RedisNodes started = (flavour == Flavour.TLS ? builder.tls() : builder).start();
    nodes.put(flavour, started);
    if (flavour == Flavour.SENTINEL) {
      started.startReplica(started.node(0));
      return List.of(started.startSentinels("locks", started.node(0), 3).uri());
    }
    return started.uris();
  }

  /** What ails the servers during one run. */
  interface Trouble extends AutoCloseable {
    void begin();

    @Override
    void close() throws InterruptedException;
  }

  Trouble trouble(Network network) {
    return new Trouble() {
      private @Nullable FullCache cache;

      @Override
      public void begin() {
        RedisNodes group = nodes.get(network.flavour());
        if (network.flavour() == Flavour.EVICTING && group != null) {
          cache = group.keepEvicting(group.node(0), "allkeys-lru");
        } else if (network.fault() == Fault.FROZEN) {
          plain().node(2).freeze();
        }
      }

      @Override
      public void close() throws InterruptedException {
        if (cache != null) {
          cache.close();
        } else if (network.fault() == Fault.FROZEN) {
          plain().node(2).thaw();
          // The node works off its backlog now, and not in the next subject's time.
          Thread.sleep(300);
        }
      }
    };
  }

  private List<String> uris(Flavour flavour) {
    return Objects.requireNonNull(uris.get(flavour));
  }

  RedisNodes plain() {
    return nodes(Flavour.PLAIN);
  }

  Endpoints endpoints(Subject subject, Workload workload) throws IOException, SQLException {
    if (subject == Subject.CURATOR || subject == Subject.ETCD) {
      if (!ensembles.containsKey(subject)) {
        ensembles.put(subject, subject == Subject.ETCD ? Ensemble.etcd() : Ensemble.zooKeeper());
      }
      return new Endpoints(Objects.requireNonNull(ensembles.get(subject)).uris(), "", "");
    }
    Network network = workload.network();
    List<String> all = network.fault() == Fault.FAR ? far().uris() : uris(network.flavour());
    return new Endpoints(
        all.subList(0, Math.min(all.size(), network.nodes())),
        authority(network.flavour()),
        workload.usage().api().needsDatabase() ? database() : "");
  }

  /** The servers that no other subject uses. */
  List<ChildProcess> ownedBy(Subject subject) {
    Ensemble ensemble = ensembles.get(subject);
    return ensemble == null ? List.of() : ensemble.members();
  }

  private RedisNodes nodes(Flavour flavour) {
    return Objects.requireNonNull(nodes.get(flavour));
  }

  private static String authority(Flavour flavour) {
    return flavour == Flavour.TLS ? Certificates.shared().authority().toString() : "";
  }

  private Links far() {
    if (far == null) {
      far = plain().newLinks();
      far.delay(FAR);
    }
    return far;
  }

  private String database() throws SQLException {
    if (postgres == null) {
      postgres = SqlServer.postgres();
      PGSimpleDataSource source = new PGSimpleDataSource();
      source.setUrl(postgres.jdbcUrl());
      Schema.create(source);
    }
    return postgres.jdbcUrl();
  }

  @Override
  public void close() {
    ensembles.values().forEach(Ensemble::close);
    nodes.values().forEach(RedisNodes::close);
    if (cluster != null) {
      cluster.close();
    }
    if (postgres != null) {
      postgres.close();
    }
  }
}
