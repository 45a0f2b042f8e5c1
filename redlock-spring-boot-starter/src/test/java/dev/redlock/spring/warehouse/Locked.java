package dev.redlock.spring.warehouse;

import dev.redlock.spring.WithLock;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Runs any work under a product's lock, with each mix of annotations. */
public class Locked {

  @WithLock(name = "product", key = "#id")
  @Transactional
  public <T> T fenced(String id, Supplier<T> work) {
    return work.get();
  }

  @WithLock(name = "product", key = "#id")
  @Transactional(noRollbackFor = RuntimeException.class)
  public <T> T lenient(String id, Supplier<T> work) {
    return work.get();
  }

  @WithLock(name = "product", key = "#id", fenced = true)
  @Transactional
  public <T> T explicitlyFenced(String id, Supplier<T> work) {
    return work.get();
  }

  @WithLock(name = "product", key = "#id", fenced = false)
  @Transactional
  public <T> T unfenced(String id, Supplier<T> work) {
    return work.get();
  }

  @WithLock(name = "product", key = "#id")
  public <T> T withoutTransaction(String id, Supplier<T> work) {
    return work.get();
  }

  @WithLock(name = "product", key = "#id")
  @Transactional
  public <T> CompletableFuture<T> inFuture(String id, Supplier<T> work) {
    return CompletableFuture.completedFuture(work.get());
  }

  @WithLock(name = "product", key = "#id")
  @Transactional(propagation = Propagation.REQUIRES_NEW)
  public <T> T apart(String id, Supplier<T> work) {
    return work.get();
  }

  @WithLock(name = "product", key = "#id")
  @Transactional(readOnly = true)
  public <T> T readOnly(String id, Supplier<T> work) {
    return work.get();
  }

  @WithLock(name = "product", key = "#id", freshReads = false)
  public <T> T notAboutTheDatabase(String id, Supplier<T> work) {
    return work.get();
  }

  @WithLock(name = "product", key = "#id")
  public <T> Mono<T> mono(String id, Mono<T> work) {
    return work;
  }

  @WithLock(name = "product", key = "#id")
  public <T> Flux<T> flux(String id, Mono<T> work) {
    return work.flux();
  }

  @WithLock(name = "product", key = "#id")
  public <T> CompletableFuture<T> stage(String id, Mono<T> work) {
    return work.toFuture();
  }

  @WithLock(name = "product", key = "#id", freshReads = false)
  public <T> Mono<T> monoNotAboutTheDatabase(String id, Mono<T> work) {
    return work;
  }

  @WithLock(name = "product", key = "#id", waitTime = "1s")
  @Transactional
  public void impatient(String id) {}

  @WithLock(name = "dock", key = "#id", kind = WithLock.Kind.SEMAPHORE, permits = 2)
  @Transactional
  public <T> T withPermit(String id, Supplier<T> work) {
    return work.get();
  }
}
