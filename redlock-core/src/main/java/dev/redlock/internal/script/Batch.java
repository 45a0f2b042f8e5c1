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
    List<Op> ops,
    long restartWaitMillis,
    String adopt,
    boolean checked,
    boolean withSource,
    boolean sweep) {

  private static final byte[] EVAL = bytes("EVAL");
  private static final byte[] EVALSHA = bytes("EVALSHA");
  private static final List<byte[]> INFO_REPLICATION = List.of(bytes("INFO"), bytes("replication"));

  /** A batch without a sweep. */
  public Batch(
      List<Op> ops, long restartWaitMillis, String adopt, boolean checked, boolean withSource) {
    this(ops, restartWaitMillis, adopt, checked, withSource, false);
  }

  /**
   * The commands to send, each as its words. INFO is not inside the script, since some servers
   * forbid that. Behind the script, it still shows any loss of data from before the votes.
   */
  public List<List<byte[]>> commands(Keys keys) {
    int size = ops.size();
    List<byte[]> lockKeys = new ArrayList<>(size);
    List<byte[]> queueKeys = new ArrayList<>(size);
    List<byte[]> helperKeys = new ArrayList<>(size);
    List<byte[]> counters = new ArrayList<>(size);
    List<byte[]> arguments = new ArrayList<>(2 * size);
    byte[] letters = new byte[size + 1];
    LockSpec declared = null;
    for (int i = 0; i < size; i++) {
      Op op = ops.get(i);
      letters[i] = OpArguments.append(op, arguments);
      boolean general = letters[i] == OpArguments.GENERAL;
      for (String name : op.spec().names()) {
        byte[] encoded = bytes(name);
        byte[] key = keys.lock(encoded);
        lockKeys.add(key);
        queueKeys.add(Keys.queue(key));
        if (!op.spec().equals(declared)) {
          Keys.addHelpers(key, general, helperKeys);
        }
        if (op instanceof Op.Grant || op instanceof Op.Confirm) {
          counters.add(bytes(Keys.counter(encoded)));
        }
      }
      declared = general ? op.spec() : declared;
    }
    letters[size] = 's';

    int keyCount = 2 + 2 * lockKeys.size() + helperKeys.size();
    List<byte[]> call = new ArrayList<>(8 + keyCount + counters.size() + arguments.size());
    call.add(withSource ? EVAL : EVALSHA);
    call.add(withSource ? Script.SOURCE : Script.sha1());
    call.add(bytes(keyCount));
    call.add(keys.state());
    call.add(keys.revoked());
    call.addAll(lockKeys);
    call.addAll(queueKeys);
    call.addAll(helperKeys);
    call.add(bytes(restartWaitMillis));
    call.add(bytes(adopt));
    call.add(bytes(lockKeys.size()));
    call.add(sweep ? letters : Arrays.copyOf(letters, size));
    call.add(bytes(counters.size()));
    call.addAll(counters);
    call.addAll(arguments);
    return checked ? List.of(call, INFO_REPLICATION) : List.of(call);
  }

  static byte[] bytes(long number) {
    return bytes(Long.toString(number));
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
