package dev.redlock;

import org.jspecify.annotations.Nullable;

/** Hears how one wait for a lock ends. {@link LockListener#onWaitStarted} makes one. */
@FunctionalInterface
public interface WaitObserver {

  /** Ignores the end of the wait. */
  WaitObserver NONE = (result, failure) -> {};

  /**
   * The wait has ended. This is called exactly once, and it must not block. For a blocking call it
   * runs on the caller's thread. For an asynchronous call it runs on the thread that completes or
   * cancels the future.
   *
   * @param failure the exception for {@link Result#UNAVAILABLE} and {@link Result#FAILED}, and
   *     otherwise null
   */
  void onWaitEnded(Result result, @Nullable Throwable failure);

  /** How a wait ended. */
  enum Result {
    /** The caller got a lease. */
    ACQUIRED,
    /** The lock stayed busy. */
    BUSY,
    /** Too few nodes answered or voted. */
    UNAVAILABLE,
    /** The caller was interrupted, or its future was cancelled. */
    CANCELLED,
    /** Something else went wrong, for example the client was closed. */
    FAILED
  }
}
