package dev.redlock.simulator.standin;

import static dev.redlock.simulator.standin.RealServer.text;
import static dev.redlock.simulator.standin.RealServer.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.redlock.internal.protocol.Reply;
import dev.redlock.internal.script.Batch;
import dev.redlock.internal.script.Keys;
import dev.redlock.internal.script.Response;
import dev.redlock.internal.script.ServerError;
import dev.redlock.simulator.Dice;
import dev.redlock.simulator.Replies;
import dev.redlock.testkit.ReservedPort;
import dev.redlock.testkit.standin.Keyspace;
import dev.redlock.testkit.standin.Server;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The simulator's verdicts are worth only as much as its server is like a real one. */
class StandInTest {

  private static final int BATCHES = 1_500;
  private static final Keys KEYS = new Keys("lock:");

  /** Each key's time left and its content, whichever of the three types it has. */
  private static final List<byte[]> DUMP =
      words(
          "EVAL",
          """
          local all = {}
          for i, key in ipairs(KEYS) do
            local content = redis.pcall('ZRANGE', key, '0', '-1', 'WITHSCORES')
            if content.err then
              local fields = redis.pcall('HKEYS', key)
              if fields.err then
                content = redis.call('GET', key)
              else
                -- LuaJ orders bytes above 127 differently, which the lock's script never relies on.
                table.sort(fields, function(a, b) return redis.sha1hex(a) < redis.sha1hex(b) end)
                content = { fields, redis.call('HMGET', key, unpack(fields)) }
              end
            end
            all[i] = { key, redis.call('PTTL', key), content }
          end
          return all
          """);

  private static final List<byte[]> SET_HASH =
      words("EVAL", "redis.call('HSET', KEYS[1], 'f', 'v') return 1", "1", "lock:a");

  private final Dice dice = new Dice(1);
  private final RealServer real = new RealServer();
  private final ReservedPort nobody = ReservedPort.reserve();
  private final Server standIn = new Server("s", new Keyspace()).strict();
  private final List<String> published = new ArrayList<>();
  private final Set<Object> seen = new HashSet<>();
  private long now;

  @AfterEach
  void stop() {
    real.close();
    nobody.close();
  }

  @Test
  void repliesKeysAndWakeUpsMatchARealServerOnRandomBatches() throws IOException {
    RandomBatches batches = new RandomBatches(dice);
    now = real.advance(0);
    for (int i = 0; i < BATCHES; i++) {
      if (dice.oneIn(3)) {
        now = real.advance(dice.pick(1, 400, 1_000, 1_000, 19_000, 20_000, 100_000, 1_500_000));
      }
      disturb();
      Batch batch = batches.next(now, !liveKeys().contains(text(KEYS.state())));
      compare(batch, "batch " + i + ", " + batch);
    }
    assertThat(seen)
        .contains((Object[]) Reply.class.getPermittedSubclasses())
        .contains("OOM", "READONLY", "NOSCRIPT", "a wake-up");
  }

  private void compare(Batch batch, String where) {
    List<List<byte[]>> commands = new ArrayList<>(batch.commands(KEYS));
    int size = commands.size();
    List<Object> actual = commands.stream().map(this::onStandIn).toList();
    List<String> keys = liveKeys();
    List<byte[]> dump = new ArrayList<>(DUMP);
    dump.addAll(words(String.valueOf(keys.size())));
    dump.addAll(words(keys.toArray(new String[0])));
    commands.addAll(List.of(words("KEYS", "*"), dump));
    List<Object> expected = real.executeAll(commands);

    assertEquals(plain(expected.get(0)), plain(actual.get(0)), where);
    assertEquals(Set.copyOf((List<?>) plain(expected.get(size))), Set.copyOf(keys), where);
    assertEquals((List<?>) plain(expected.get(size + 1)), plain(onStandIn(dump)), where);
    assertEquals(real.published(), published, where);
    if (Response.decode(batch, expected.subList(0, size)) instanceof Response.Report report) {
      report.replies().forEach(reply -> seen.add(reply.getClass()));
      if (batch.checked()) {
        Response.Report ours = (Response.Report) Response.decode(batch, actual);
        assertEquals(report.observed().primary(), ours.observed().primary(), where);
      }
    }
    seen.add(published.isEmpty() ? "silence" : "a wake-up");
    published.clear();
  }

  private void disturb() {
    if (standIn.isReplica()) {
      if (dice.oneIn(10)) {
        real.execute(words("REPLICAOF", "NO", "ONE"));
        standIn.promote(standIn.keys());
        flushScripts(); // Versions differ in whether a promotion does that.
      }
    } else if (standIn.isOutOfMemory()) {
      if (dice.oneIn(15)) {
        real.execute(words("CONFIG", "SET", "maxmemory", "0"));
        standIn.setOutOfMemory(false);
      }
    } else {
      switch (dice.below(150)) {
        case 0 -> {
          real.execute(words("REPLICAOF", "127.0.0.1", String.valueOf(nobody.number())));
          standIn.replicate(standIn);
        }
        case 1 -> {
          real.execute(words("CONFIG", "SET", "maxmemory", "1"));
          standIn.setOutOfMemory(true);
        }
        case 2 -> {
          real.execute(words("FLUSHALL"));
          standIn.flushAll();
        }
        case 3 -> flushScripts();
        case 4 -> assertThat(plain(onStandIn(SET_HASH))).isEqualTo(plain(real.execute(SET_HASH)));
        case 5, 6, 7 -> evict();
        default -> {}
      }
    }
  }

  private void flushScripts() {
    real.execute(words("SCRIPT", "FLUSH"));
    standIn.flushScripts();
  }

  private void evict() {
    List<Keyspace.Key> keys = standIn.keys().sweep(now / 1000);
    if (!keys.isEmpty()) {
      Keyspace.Key key = dice.pick(keys);
      real.execute(words("DEL", key.name()));
      standIn.evict(key);
    }
  }

  private List<String> liveKeys() {
    return standIn.keys().sweep(now / 1000).stream().map(Keyspace.Key::name).toList();
  }

  private Object onStandIn(List<byte[]> command) {
    return Replies.execute(
        standIn, command, now, (channel, id) -> published.add(channel + " " + id));
  }

  /** Makes a reply comparable. Of an error only the kind counts, as each version words its own. */
  private Object plain(Object reply) {
    if (reply instanceof List<?> list) {
      return list.stream().map(this::plain).toList();
    }
    if (!(reply instanceof byte[] || reply instanceof ServerError)) {
      return reply;
    }
    String text = reply instanceof ServerError error ? error.message() : text(reply);
    String kind =
        Stream.of("OOM", "READONLY", "NOSCRIPT", "WRONGTYPE")
            .filter(text::contains)
            .findFirst()
            .orElse(text);
    seen.add(kind);
    return kind;
  }
}
