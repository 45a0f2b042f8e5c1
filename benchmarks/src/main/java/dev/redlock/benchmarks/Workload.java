package dev.redlock.benchmarks;

import dev.redlock.benchmarks.subjects.Subject;
import dev.redlock.benchmarks.subjects.Usage;
import java.time.Duration;
import java.util.List;

/** One row of the results. Its id is a path, whose first part is its group. */
record Workload(
    String id, String title, Network network, Crowd crowd, Usage usage, List<Subject> subjects) {

  /** Thousands of threads need longer, so that each gets several turns. */
  Duration length(Duration usual) {
    return crowd.threads() >= 5000 ? usual.multipliedBy(2) : usual;
  }

  enum Flavour {
    PLAIN,
    TLS,
    EVICTING,
    CLUSTER,
    SENTINEL
  }

  enum Fault {
    NONE,
    FAR,
    FROZEN
  }

  /** The Redis nodes, and what ails them. */
  record Network(int nodes, Flavour flavour, Fault fault) {
    static final Network ONE = new Network(1, Flavour.PLAIN, Fault.NONE);
    static final Network FIVE = five(Fault.NONE);

    static Network five(Fault fault) {
      return new Network(5, Flavour.PLAIN, fault);
    }
  }

  /** {@code threads} are those of each client. They all want one name, or each its own. */
  record Crowd(int clients, int threads, boolean oneName, boolean virtual) {
    Crowd(int clients, int threads, boolean oneName) {
      this(clients, threads, oneName, false);
    }

    static Crowd ownNames(int threads) {
      return new Crowd(1, threads, false);
    }

    Crowd atMost(int limit) {
      return new Crowd(clients, Math.min(threads, limit), oneName, virtual);
    }
  }
}
