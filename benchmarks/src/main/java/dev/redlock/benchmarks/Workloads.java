package dev.redlock.benchmarks;

import static dev.redlock.benchmarks.subjects.Subject.AT_ONCE;
import static dev.redlock.benchmarks.subjects.Subject.IN_TURN;
import static dev.redlock.benchmarks.subjects.Subject.OURS;
import static dev.redlock.benchmarks.subjects.Subject.RAW;
import static dev.redlock.benchmarks.subjects.Subject.REDISSON;
import static dev.redlock.benchmarks.subjects.Subject.REDISSON_REDLOCK;

import dev.redlock.benchmarks.Workload.Crowd;
import dev.redlock.benchmarks.Workload.Fault;
import dev.redlock.benchmarks.Workload.Flavour;
import dev.redlock.benchmarks.Workload.Network;
import dev.redlock.benchmarks.subjects.Subject;
import dev.redlock.benchmarks.subjects.Usage;
import dev.redlock.benchmarks.subjects.Usage.Api;
import dev.redlock.benchmarks.subjects.Usage.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Every workload. */
final class Workloads {
  static final List<Kind> CONTENDED_KINDS = List.of(Kind.FAIR, Kind.READ, Kind.SEMAPHORE);

  private static final List<Integer> SCALES = List.of(10, 1_000, 10_000);
  private static final List<Integer> MULTI_NAMES = List.of(2, 100, 1_000);

  /** One client's part in a hot name that several JVMs want. */
  static final Workload ONE_HOT_CLIENT =
      wide("one-hot-client", Network.FIVE, new Crowd(1, 8, true), Usage.MUTEX);

  private static final Crowd ONE = Crowd.ownNames(1);
  private static final Crowd HOT = new Crowd(4, 8, true);
  private static final Crowd MANY = Crowd.ownNames(64);

  private Workloads() {}

  static Workload byId(String id) {
    return Stream.of(table(), wide(), List.of(ONE_HOT_CLIENT))
        .flatMap(List::stream)
        .filter(workload -> workload.id().equals(id))
        .findFirst()
        .orElseThrow();
  }

  static List<Workload> table() {
    List<Workload> rows = new ArrayList<>();
    Network cluster = new Network(3, Flavour.CLUSTER, Fault.NONE);
    Subject[] peers = {REDISSON, REDISSON_REDLOCK, IN_TURN, AT_ONCE, Subject.CURATOR, Subject.ETCD};
    rows.add(mutex("own/1-node", "64 threads, one node", Network.ONE, MANY, REDISSON));
    rows.add(mutex("own/cluster", "64 threads, a Cluster", cluster, MANY, REDISSON));
    rows.add(mutex("own/5-nodes", "64 threads, five nodes", Network.FIVE, MANY, peers));
    rows.add(
        mutex("hot", "One hot name, 4 clients x 8 threads, five nodes", Network.FIVE, HOT, peers));
    Crowd crowd = Crowd.ownNames(10_000);
    rows.add(mutex("crowd/platform", "10,000 threads, five nodes", Network.FIVE, crowd, REDISSON));
    Crowd virtual = new Crowd(1, crowd.threads(), false, true);
    rows.add(
        mutex(
            "crowd/virtual",
            "10,000 virtual threads, five nodes",
            Network.FIVE,
            virtual,
            REDISSON));
    for (Kind kind : CONTENDED_KINDS) {
      String title =
          "Contended " + word(kind) + (kind == Kind.SEMAPHORE ? "" : " lock") + ", one node";
      Usage usage = new Usage(kind, Api.BLOCKING, 1);
      rows.add(row("contended/" + word(kind), title, Network.ONE, HOT, usage, REDISSON));
    }
    rows.add(mutex("single/1-node", "1 thread, one node", Network.ONE, ONE, REDISSON));
    rows.add(
        mutex(
            "single/5-nodes",
            "1 thread, five nodes",
            Network.FIVE,
            ONE,
            REDISSON_REDLOCK,
            AT_ONCE,
            RAW));
    rows.add(
        mutex(
            "far", "1 thread, five nodes at 2 ms", Network.five(Fault.FAR), ONE, REDISSON_REDLOCK));
    rows.add(mutex("frozen", "1 thread, one node of five frozen", Network.five(Fault.FROZEN), ONE));
    addFeature(
        rows, "sentinel", "Sentinel", new Network(1, Flavour.SENTINEL, Fault.NONE), Api.BLOCKING);
    addFeature(
        rows,
        "evicting",
        "A full cache",
        new Network(1, Flavour.EVICTING, Fault.NONE),
        Api.BLOCKING);
    addFeature(rows, "futures", "Futures", Network.ONE, Api.ASYNC);
    addFeature(rows, "reactor", "Reactor", Network.ONE, Api.REACTOR);
    addFeature(rows, "coroutines", "Coroutines", Network.ONE, Api.COROUTINES);
    addFeature(rows, "fenced", "A fenced transaction in Spring", Network.ONE, Api.FENCED);
    return rows;
  }

  private static void addFeature(
      List<Workload> rows, String id, String title, Network network, Api api) {
    Usage usage = new Usage(Kind.MUTEX, api, 1);
    rows.add(row("features/" + id + "/1-thread", title + ", 1 thread", network, ONE, usage));
    rows.add(row("features/" + id + "/64-threads", title + ", 64 threads", network, MANY, usage));
  }

  private static Workload mutex(
      String id, String title, Network network, Crowd crowd, Subject... peers) {
    return row(id, title, network, crowd, Usage.MUTEX, peers);
  }

  static List<Workload> wide() {
    List<Workload> all = new ArrayList<>();
    for (int nodes : List.of(5, 1, 3, 7)) {
      addNetwork(all, "nodes/" + nodes, new Network(nodes, Flavour.PLAIN, Fault.NONE));
    }
    addNetwork(all, "tls", new Network(5, Flavour.TLS, Fault.NONE));
    all.add(wide("far-64", Network.five(Fault.FAR), MANY, Usage.MUTEX, AT_ONCE));
    for (Kind kind : Kind.values()) {
      for (Api api : Api.values()) {
        if ((api != Api.SHEDLOCK && api != Api.FENCED) || kind == Kind.MUTEX) {
          addKind(all, new Usage(kind, api, kind == Kind.MULTI ? 2 : 1));
        }
      }
    }
    for (int names : MULTI_NAMES) {
      all.add(
          wide(
              "multi/" + names,
              Network.FIVE,
              ONE,
              new Usage(Kind.MULTI, Api.BLOCKING, names),
              REDISSON));
    }
    for (int threads : SCALES) {
      all.add(wide("scale/threads/" + threads, Network.FIVE, Crowd.ownNames(threads), Usage.MUTEX));
    }
    for (Kind kind : List.of(Kind.MUTEX, Kind.FAIR, Kind.SEMAPHORE, Kind.READ)) {
      Subject[] references = kind == Kind.MUTEX ? new Subject[] {Subject.JDK} : new Subject[0];
      for (int threads : SCALES) {
        all.add(
            wide(
                "scale/" + word(kind) + "/" + threads,
                Network.FIVE,
                new Crowd(2, threads / 2, true),
                new Usage(kind, Api.BLOCKING, 1),
                references));
      }
    }
    return all;
  }

  private static void addNetwork(List<Workload> all, String id, Network network) {
    all.add(wide(id + "/64-threads", network, MANY, Usage.MUTEX));
    all.add(wide(id + "/1-thread", network, ONE, Usage.MUTEX));
  }

  private static void addKind(List<Workload> all, Usage usage) {
    String id = "kinds/" + word(usage.kind()) + "/" + word(usage.api());
    // Redisson's blocking interface is Lock, so it is not timed twice.
    Subject[] peers =
        usage.api() == Api.BLOCKING || usage.api() == Api.ASYNC
            ? new Subject[] {REDISSON}
            : new Subject[0];
    all.add(wide(id + "/alone", Network.FIVE, ONE, usage, peers));
    all.add(wide(id + "/contended", Network.FIVE, new Crowd(2, 4, true), usage, peers));
  }

  private static Workload wide(
      String id, Network network, Crowd crowd, Usage usage, Subject... peers) {
    return row(id, id, network, crowd, usage, peers);
  }

  private static Workload row(
      String id, String title, Network network, Crowd crowd, Usage usage, Subject... peers) {
    return new Workload(
        id,
        title,
        network,
        crowd,
        usage,
        Stream.concat(Stream.of(OURS), Stream.of(peers)).toList());
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
