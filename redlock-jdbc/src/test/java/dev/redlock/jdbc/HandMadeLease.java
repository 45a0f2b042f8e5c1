package dev.redlock.jdbc;

import dev.redlock.Lease;
import dev.redlock.LockMode;
import dev.redlock.LossReason;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** A lease with a chosen token, that believes for ever that it is valid, as a paused one does. */
record HandMadeLease(
    long token, List<String> names, LockMode mode, OptionalInt slot, OptionalInt permits)
    implements Lease {

  static Lease writer(long token, String... names) {
    return new HandMadeLease(
        token, List.of(names), LockMode.EXCLUSIVE, OptionalInt.empty(), OptionalInt.empty());
  }

  static Lease reader(long token, String name) {
    return new HandMadeLease(
        token, List.of(name), LockMode.READ, OptionalInt.empty(), OptionalInt.empty());
  }

  /** A permit that does not tell the size of its semaphore. */
  static Lease permit(long token, String name, int slot) {
    return new HandMadeLease(
        token, List.of(name), LockMode.PERMIT, OptionalInt.of(slot), OptionalInt.empty());
  }

  static Lease permit(long token, String name, int slot, int permits) {
    return new HandMadeLease(
        token, List.of(name), LockMode.PERMIT, OptionalInt.of(slot), OptionalInt.of(permits));
  }

  @Override
  public boolean isValid() {
    return true;
  }

  @Override
  public Duration remaining() {
    return Duration.ofHours(1);
  }

  @Override
  public CompletionStage<LossReason> whenLost() {
    return new CompletableFuture<>();
  }

  @Override
  public Optional<LossReason> lossReason() {
    return Optional.empty();
  }

  @Override
  public boolean changeHoldLimits(Duration atLeast, Duration atMost) {
    return true;
  }

  @Override
  public boolean release() {
    return true;
  }

  @Override
  public CompletionStage<Boolean> releaseAsync() {
    return CompletableFuture.completedFuture(true);
  }

  @Override
  public void close() {}
}
