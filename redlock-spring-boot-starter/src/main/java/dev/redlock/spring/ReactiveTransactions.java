package dev.redlock.spring;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.redlock.LockTimeoutException;
import dev.redlock.internal.client.Scope;
import dev.redlock.internal.client.Section;
import dev.redlock.reactor.internal.LockedFlux;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Keeps a lock until the caller's reactive transaction has ended. Otherwise the next holder would
 * read what this one has yet to commit.
 *
 * <p>The transaction acquires the lock, and each call re-enters it. So the calls of one transaction
 * take turns under one lease, also if they start at the same time.
 */
final class ReactiveTransactions {

  /** The scope in which a call must take its lock, and what is left of its wait. */
  record Start(Scope scope, Duration waitTime) {}

  /** A resource of the transaction's context, which a {@code REQUIRES_NEW} inside it also sees. */
  private record Locks(Map<String, Section> byName) {}

  private final AsyncCall call;
  private final TransactionContext transaction;
  private final Scope scope;
  private final long begin = System.nanoTime();

  private ReactiveTransactions(AsyncCall call, TransactionContext transaction, Scope scope) {
    this.call = call;
    this.transaction = transaction;
    this.scope = scope;
  }

  /** Whether the call needs {@link #holdToTheEnd}. It does not if the caller has the lock. */
  static boolean mustHold(AsyncCall call, ContextView context, Scope scope) {
    return context
            .<TransactionContext>getOrEmpty(TransactionContext.class)
            .map(TransactionSynchronizationManager::new)
            .filter(open -> open.isActualTransactionActive() && open.isSynchronizationActive())
            .isPresent()
        && scope.call(() -> call.lock().asJavaLock().currentLease()).isEmpty();
  }

  /** Goes on with {@code locked} once the transaction has the lock, or else with {@code onBusy}. */
  static Flux<Object> holdToTheEnd(
      AsyncCall call,
      ContextView context,
      Function<Start, Publisher<?>> locked,
      Function<LockTimeoutException, Publisher<?>> onBusy) {
    ReactiveTransactions holder =
        new ReactiveTransactions(
            call, context.get(TransactionContext.class), LockedFlux.scopeOf(context));
    return holder
        .enter()
        .<Publisher<?>>map(inside -> locked.apply(holder.startIn(inside)))
        .onErrorResume(LockTimeoutException.class, busy -> Mono.just(onBusy.apply(busy)))
        .flatMapMany(next -> next);
  }

  private Start startIn(Section.Inside inside) {
    return new Start(inside.scope().call(scope::withCurrent), remainingWait());
  }

  private Mono<Section.Inside> enter() {
    TransactionSynchronizationManager manager = new TransactionSynchronizationManager(transaction);
    // The branches of a transaction may subscribe on several threads.
    synchronized (transaction) {
      if (!manager.hasResource(Locks.class)) {
        manager.bindResource(Locks.class, new Locks(new ConcurrentHashMap<>()));
      }
      Locks locks = (Locks) Objects.requireNonNull(manager.getResource(Locks.class));
      for (String name : call.names()) {
        Section earlier = locks.byName.get(name);
        if (earlier != null && !earlier.entered().isCompletedExceptionally()) {
          return follow(earlier);
        }
      }
      Section section = new Section(call.lock(), remainingWait(), scope);
      try {
        manager.registerSynchronization(new Release(call, section, locks));
      } catch (RuntimeException ended) {
        section.end();
        return Mono.error(ended);
      }
      call.names().forEach(name -> locks.byName.put(name, section));
      return Mono.fromFuture(section.entered(), true)
          .doOnCancel(() -> {
            if (section.entered().cancel(false)) {
              section.end();
            }
          });
    }
  }

  /** Waits for an earlier call's attempt, and makes its own if that one gives up. */
  private Mono<Section.Inside> follow(Section earlier) {
    return Mono.fromFuture(
            earlier.entered().copy().orTimeout(NANOSECONDS.convert(remainingWait()), NANOSECONDS))
        .onErrorResume(failure ->
            failure instanceof TimeoutException
                ? Mono.error(
                    new LockTimeoutException(
                        "The %s stayed busy: an earlier call of this transaction waits for it"
                            .formatted(call.lock())))
                : enter());
  }

  private Duration remainingWait() {
    Duration remaining = call.waitTime().minusNanos(System.nanoTime() - begin);
    return remaining.isNegative() ? Duration.ZERO : remaining;
  }

  private record Release(AsyncCall call, Section section, Locks locks)
      implements TransactionSynchronization {

    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
      return Mono.fromRunnable(() -> {
        if (wasEntered()) {
          CurrentLease.requireValid(section.entered().join().lease());
        }
      });
    }

    @Override
    public Mono<Void> afterCompletion(int status) {
      return Mono.defer(() -> Mono.fromFuture(leave(status), true));
    }

    /** Spring logs a failure of the result. After a rollback there is nothing to report. */
    private CompletableFuture<Void> leave(int status) {
      call.names().forEach(name -> locks.byName.remove(name, section));
      section.end();
      CompletableFuture<Void> released = new CompletableFuture<>();
      section.whenOver(loss -> {
        if (loss != null && wasEntered() && status != STATUS_ROLLED_BACK) {
          released.completeExceptionally(loss);
        } else {
          released.complete(null);
        }
      });
      return released;
    }

    private boolean wasEntered() {
      return section.entered().isDone() && !section.entered().isCompletedExceptionally();
    }
  }
}
