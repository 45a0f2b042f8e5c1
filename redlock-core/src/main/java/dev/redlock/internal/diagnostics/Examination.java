package dev.redlock.internal.diagnostics;

import dev.redlock.internal.script.Info;
import dev.redlock.internal.script.Keys;
import dev.redlock.internal.script.ServerError;
import dev.redlock.internal.transport.Connector;
import dev.redlock.internal.transport.NodeException;
import dev.redlock.internal.transport.Session;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * What one node shows on a connection of its own. Taking it changes no data and needs no CONFIG.
 *
 * @param host the address that answered; all loopback addresses read as one
 * @param info empty if the user may not ask
 * @param roundTrip the median of a few
 * @param clock empty if the user may not ask
 * @param restartWait the largest that the node was told; zero if it remembers none
 */
public record Examination(
    String host,
    Info info,
    Duration roundTrip,
    Optional<Clock> clock,
    Duration restartWait,
    Rights rights) {

  private static final int SAMPLES = 5;
  private static final long SAMPLING_TIME = TimeUnit.SECONDS.toNanos(1);

  /**
   * How far the node's wall clock is ahead of ours: somewhere from {@code least} to {@code most}.
   */
  public record Clock(Duration least, Duration most) {}

  private record Sample(Duration roundTrip, Optional<Clock> clock) {}

  /** Connects and asks. */
  public static Examination of(Connector connector, String keyPrefix) throws NodeException {
    Keys keys = connector.keys();
    try (Session session = connector.open()) {
      Object info = session.ask("INFO");
      // Every command would be refused, and for another cause than a missing right.
      if (info instanceof ServerError error && error.message().startsWith("NOAUTH")) {
        throw new NodeException(error.health());
      }
      List<Sample> samples = sample(session);
      InetAddress peer = session.peer();
      return new Examination(
          peer.isLoopbackAddress() ? "this host" : peer.getHostAddress(),
          info instanceof byte[] ? Info.of(info) : new Info(""),
          samples.get(samples.size() / 2).roundTrip(),
          samples.get(0).clock(),
          session.ask("HGET", keys.state(), "wait") instanceof byte[] millis
              ? Duration.ofMillis(number(millis))
              : Duration.ZERO,
          Rights.of(session, keys, keyPrefix));
    }
  }

  /** A field of INFO as a number; 0 if the node has none. */
  public long number(String field) {
    String value = info.get(field);
    return value.isEmpty() ? 0 : Long.parseLong(value);
  }

  private static long number(Object bulk) {
    return Long.parseLong(Session.text(bulk));
  }

  /** The quickest first, since it bounds the clock best. */
  private static List<Sample> sample(Session session) throws NodeException {
    List<Sample> samples = new ArrayList<>();
    long began = System.nanoTime();
    do {
      Instant sent = Instant.now();
      long start = System.nanoTime();
      Object reply = session.ask("TIME");
      Duration roundTrip = Duration.ofNanos(System.nanoTime() - start);
      Optional<Clock> clock = Optional.empty();
      if (reply instanceof List<?> time) {
        Instant shown = Instant.ofEpochSecond(number(time.get(0)), number(time.get(1)) * 1000);
        clock =
            Optional.of(
                new Clock(Duration.between(Instant.now(), shown), Duration.between(sent, shown)));
      }
      samples.add(new Sample(roundTrip, clock));
    } while (samples.size() < SAMPLES && System.nanoTime() - began < SAMPLING_TIME);
    samples.sort(Comparator.comparing(Sample::roundTrip));
    return samples;
  }
}
