package dev.redlock.internal.client;

import dev.redlock.LockActivity;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One client's waiting calls and leases, oldest first. Use it inside a step. Adding and removing
 * allocate nothing, so the list is still whole after a step has run out of memory.
 */
final class OpenCalls {

  private @Nullable OpenCall oldest;
  private @Nullable OpenCall newest;

  /** Does nothing if the call is in the list. */
  void add(OpenCall call) {
    if (call.listed) {
      return;
    }
    call.older = newest;
    if (newest == null) {
      oldest = call;
    } else {
      newest.newer = call;
    }
    newest = call;
    call.listed = true;
  }

  /** Does nothing if the call is not in the list. */
  void remove(OpenCall call) {
    if (!call.listed) {
      return;
    }
    if (call.older == null) {
      oldest = call.newer;
    } else {
      call.older.newer = call.newer;
    }
    if (call.newer == null) {
      newest = call.older;
    } else {
      call.newer.older = call.older;
    }
    call.older = null;
    call.newer = null;
    call.listed = false;
  }

  /** An outage has begun. */
  void watchOutage() {
    for (OpenCall call = oldest; call != null; call = call.newer) {
      if (call instanceof PendingCall pending) {
        pending.watchOutage();
      }
    }
  }

  /** Tells every holder and waiter that the loop has failed, and empties the list. */
  void refuseAll() {
    for (OpenCall call = oldest; call != null; call = oldest) {
      call.refuseForSure();
      remove(call);
    }
  }

  List<OpenCall> copy() {
    List<OpenCall> calls = new ArrayList<>();
    for (OpenCall call = oldest; call != null; call = call.newer) {
      calls.add(call);
    }
    return calls;
  }

  /** Describes a {@link #copy}. Any thread may do this, so that a long list holds up no step. */
  static LockActivity describe(List<OpenCall> calls) {
    List<LockActivity.Held> leases = new ArrayList<>();
    List<LockActivity.Waiting> waiters = new ArrayList<>();
    for (OpenCall call : calls) {
      if (call instanceof HeldCall held && held.lease.isValid()) {
        leases.add(held.lease.describe());
      } else if (call instanceof PendingCall pending) {
        waiters.add(pending.acquisition.describe());
      }
    }
    return new LockActivity(leases, waiters);
  }
}
