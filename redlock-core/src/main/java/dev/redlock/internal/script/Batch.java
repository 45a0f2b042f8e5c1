package dev.redlock.internal.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.protocol.LockSpec;
import dev.redlock.internal.protocol.Op;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One script call, and its encoding (see request.lua).
 *
 * @param restartWaitMillis what the node is told; 0 from a client that must not start a wait
 * @param adopt an identity for the node to store, which starts its restart wait (see state.lua); or
 *     empty
 * @param checked whether INFO follows, without which no vote counts
 * @param withSource whether the node may lack the script
 * @param sweep whether the node also deletes some expired records
 */
public record Batch(
    List<EncodedOp> encodedOps,
    long restartWaitMillis,
    String adopt,
    boolean checked,
    boolean withSource,
    boolean sweep) {

  private static final byte[] KEY_COUNT_TO_COME = {};
  private static final byte[] EVAL = bytes("EVAL");
  private static final byte[] EVALSHA = bytes("EVALSHA");
  private static final List<byte[]> INFO_REPLICATION = List.of(bytes("INFO"), bytes("replication"));

  /** A batch without a sweep. */
  public Batch(
      List<Op> ops, long restartWaitMillis, String adopt, boolean checked, boolean withSource) {
    this(
        ops.stream().map(EncodedOp::new).toList(),
        restartWaitMillis,
        adopt,
        checked,
        withSource,
        false);
  }

  /** What the node is asked. */
  public List<Op> ops() {
    return encodedOps.stream().map(EncodedOp::op).toList();
  }

  /**
   * The commands to send, each as its words. INFO is not inside the script, since some servers
   * forbid that. Behind the script, it still shows any loss of data from before the votes.
   */
  public List<List<byte[]>> commands(Keys keys) {
    int size = encodedOps.size();
    EncodedOp.Words[] all = new EncodedOp.Words[size];
    byte[] letters = new byte[sweep ? size + 1 : size];
    Arrays.fill(letters, (byte) 's');
    int names = 0;
    int counters = 0;
    for (int i = 0; i < size; i++) {
      all[i] = encodedOps.get(i).on(keys);
      letters[i] = all[i].letter();
      names += all[i].lockKeys().size();
      counters += all[i].counters().size();
    }

    List<byte[]> call = new ArrayList<>(10 + 4 * names + 2 * size);
    call.add(withSource ? EVAL : EVALSHA);
    call.add(withSource ? Script.SOURCE : Script.sha1());
    call.add(KEY_COUNT_TO_COME);
    call.add(keys.state());
    call.add(keys.revoked());
    for (EncodedOp.Words words : all) {
      append(words.lockKeys(), call);
    }
    for (EncodedOp.Words words : all) {
      append(words.queueKeys(), call);
    }
    LockSpec declared = null;
    for (int i = 0; i < size; i++) {
      LockSpec spec = encodedOps.get(i).op().spec();
      if (!spec.equals(declared)) {
        append(all[i].helperKeys(), call);
      }
      declared = all[i].declaresAllKeys() ? spec : declared;
    }
    call.set(2, bytes(call.size() - 3));

    call.add(bytes(restartWaitMillis));
    call.add(bytes(adopt));
    call.add(bytes(names));
    call.add(letters);
    call.add(bytes(counters));
    for (EncodedOp.Words words : all) {
      append(words.counters(), call);
    }
    for (EncodedOp.Words words : all) {
      append(words.arguments(), call);
    }
    return checked ? List.of(call, INFO_REPLICATION) : List.of(call);
  }

  /** Unlike {@code addAll}, this copies no array first. */
  private static void append(List<byte[]> words, List<byte[]> call) {
    for (int i = 0; i < words.size(); i++) {
      call.add(words.get(i));
    }
  }

  static byte[] bytes(long number) {
    return bytes(Long.toString(number));
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
