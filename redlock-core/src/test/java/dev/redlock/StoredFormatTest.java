package dev.redlock;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import redis.clients.jedis.Jedis;

/** Format 1 as docs/protocol.md gives it. Nodes keep this data across releases. */
@Tag("contract")
class StoredFormatTest {
  @RegisterExtension static final Deployment deployment = new Deployment(1);

  private static final byte[] STATE = raw("lock:\u00ffstate");

  private Jedis node;

  @BeforeEach
  void connect() {
    node = new Jedis("127.0.0.1", deployment.node(0).port());
  }

  @AfterEach
  void wipe() {
    node.flushAll();
    node.close();
  }

  @Test
  void aStoredCounterIsFoundUnderTheCrcOfItsNameAndGoesOn() {
    Redlock client = deployment.client();
    // The CRC-32 of "123456789" is the standard check value 0xCBF43926.
    byte[] counter = raw(Integer.toString(0x3926));
    node.hset(STATE, counter, raw("8000000000000001"));

    try (Lease lease = client.lock("123456789").tryAcquire().orElseThrow()) {
      assertThat(lease.token()).isEqualTo(8_000_000_000_000_002L);
      assertThat(node.hget(STATE, counter)).isEqualTo(raw("8000000000000002"));
      assertThat(node.get("lock:123456789"))
          .matches(".+/\\d+/[\\w-]{16}/\\w+/\\w+#8000000000000002");
      assertThat(new String(node.hget(STATE, raw("\u00fflock:123456789")), ISO_8859_1))
          .matches("\\d{26}" + Pattern.quote(node.get("lock:123456789")));
    }
    assertThat(node.hkeys(STATE))
        .map(field -> new String(field, ISO_8859_1))
        .containsOnly("format", "identity", "wait", "voteAt", "floor", "cause", "about", "14630");
    assertThat(node.objectEncoding(STATE)).isEqualTo(raw("hashtable"));
    assertThat(node.hget(STATE, raw("format"))).isEqualTo(raw("1"));
    assertThat(node.ttl(STATE)).isEqualTo(-1);
  }

  @Test
  void aCounterAtTheLimitOfExactNumbersRefusesRatherThanRepeats() {
    Redlock client = deployment.client();
    node.hset(STATE, raw("14630"), raw(Long.toString((1L << 53) - 1)));

    assertThatThrownBy(() -> client.lock("123456789").tryAcquire())
        .isInstanceOf(QuorumUnavailableException.class)
        .hasMessageContaining("2^53");
  }

  @Test
  void readersAndPermitsKeepTheirMarksInThePlainKey() throws InterruptedException {
    Redlock client = deployment.client();
    try (Lease read = client.readWriteLock("r").readLock().acquire(Duration.ZERO);
        Lease permit = client.semaphore("s", 1).acquire(Duration.ZERO)) {
      assertThat(node.mget("lock:r", "lock:s"))
          .containsExactly("redlock:readers", "redlock:permits:1");
      assertThat(node.hvals(raw("lock:r\u00ffseats")).get(0)).endsWith(raw("#" + read.token()));
      assertThat(node.hget(raw("lock:s\u00ffseats"), raw("0"))).endsWith(raw("#" + permit.token()));
      assertThat(node.zrange(raw("lock:s\u00ffexpiries"), 0, -1)).containsExactly(raw("0"));
      // The SHA-1 of "0" starts with b6.
      assertThat(new String(node.hget(STATE, raw("\u00fflock:s\u00ffb6")), ISO_8859_1))
          .matches("\\d{13}\u00ff0\u00fe\\d{26}.+#" + permit.token());
    }
  }

  @Test
  void aStoredHandleNamesTheHoldThatItFrees() {
    Redlock client = deployment.client();
    String handle =
        "redlock1.AAlFWENMVVNJVkUAAAAB_____wAAAAAAAAAAABtob3N0LzEvMDEyMzQ1Njc4OWFiY2RlZi8xLzAAAQADam9i";
    node.set("lock:job", "host/1/0123456789abcdef/1/0#8000000000000002");

    assertThat(client.release(handle)).isTrue();

    assertThat(node.exists("lock:job")).isFalse();
  }

  @Test
  void aLaterFormatIsRefusedAndLeftAlone() {
    node.hset(STATE, Map.of(raw("format"), raw("2")));

    assertThatThrownBy(() -> deployment.builder().build())
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContaining("format 2");
    assertThat(node.hlen(STATE)).isEqualTo(1);
  }

  private static byte[] raw(String text) {
    return text.getBytes(ISO_8859_1);
  }
}
