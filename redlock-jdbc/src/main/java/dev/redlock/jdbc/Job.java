package dev.redlock.jdbc;

import dev.redlock.internal.Text;
import java.io.Serializable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link JobLedger} has recorded for one key.
 *
 * @param key what makes two requests the same job
 * @param state how far the job has come
 * @param attempts how many attempts have started
 * @param token the token of the latest runner, or zero before the first
 * @param payload what was given with the key the first time
 * @param result what the body returned, on {@link State#SUCCESS}
 * @param failure why the latest failed attempt failed; cleared on success
 * @param updatedAt when the state last changed, by the clock of the process that changed it
 */
public record Job(
    String key,
    State state,
    int attempts,
    long token,
    @Nullable String payload,
    @Nullable String result,
    @Nullable String failure,
    Instant updatedAt)
    implements Serializable {

  /** The steps of a job. */
  public enum State {
    /** Recorded, and not yet tried. */
    WAITING,
    /** An attempt has started. Its runner may have died since. */
    RUNNING,
    /** The body's writes are committed. This is final. */
    SUCCESS,
    /** The latest attempt left no writes. Another follows after a back-off, if any are left. */
    FAILED
  }

  /** Whether the body's writes are committed. */
  public boolean succeeded() {
    return state == State.SUCCESS;
  }

  /** Leaves out the payload and the result, which may be large or private. */
  @Override
  public String toString() {
    return "Job '%s' (%s, attempts: %s%s)"
        .formatted(
            Text.printable(key),
            state,
            attempts,
            failure == null ? "" : ", " + Text.printable(failure));
  }
}
