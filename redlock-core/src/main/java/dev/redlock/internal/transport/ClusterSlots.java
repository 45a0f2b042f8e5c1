package dev.redlock.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * The three hash slots that act as nodes on a Redis Cluster. They depend on the key prefix alone,
 * and never on the topology, so that all clients agree. This is a stored format: it changes only
 * with a migration.
 */
public final class ClusterSlots {

  /** Where each shard's slots start in a usual cluster of three. */
  private static final List<Integer> OFFSETS = List.of(0, 5461, 10_923);

  private static final int FIRST_SLOTS = 5461;

  private ClusterSlots() {}

  /** Returns the slots of a key prefix. */
  public static List<Integer> of(String keyPrefix) {
    CRC32 crc = new CRC32();
    crc.update(keyPrefix.getBytes(UTF_8));
    int first = (int) (crc.getValue() % FIRST_SLOTS);
    return OFFSETS.stream().map(offset -> first + offset).toList();
  }

  /** Returns the prefix with the slot's hash tag, which is the smallest number in that slot. */
  public static String taggedPrefix(String keyPrefix, int slot) {
    int tag =
        IntStream.iterate(0, number -> number + 1)
            .filter(number -> JedisClusterCRC16.getSlot(Integer.toString(number)) == slot)
            .findFirst()
            .orElseThrow();
    return keyPrefix + '{' + tag + '}';
  }
}
