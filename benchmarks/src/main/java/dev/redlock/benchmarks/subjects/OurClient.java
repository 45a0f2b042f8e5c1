package dev.redlock.benchmarks.subjects;

import dev.redlock.DistributedLock;
import dev.redlock.Lease;
import dev.redlock.Redlock;
import dev.redlock.jdbc.FenceGuard;
import dev.redlock.reactor.ReactorLocks;
import dev.redlock.shedlock.RedlockLockProvider;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.core.SimpleLock;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Redlock for Java, with every default on. */
final class OurClient implements Client {
  private static final Duration WAIT = Duration.ofMinutes(10);

  private final Redlock redlock;
  private final String database;
  private @Nullable AnnotatedService service;
  private @Nullable TransactionalService transactional;

  OurClient(Endpoints endpoints) {
    redlock = endpoints.builder().build();
    database = endpoints.database();
  }

  @Override
  public Cycle prepare(Usage usage, List<String> names)
      throws SQLException, ClassNotFoundException {
    DistributedLock lock = lock(usage.kind(), names);
    return switch (usage.api()) {
      case BLOCKING ->
          section -> {
            try (Lease lease = lock.acquire(WAIT)) {
              section.run(lease.token());
            }
          };
      case ASYNC ->
          section ->
              lock.acquireAsync(WAIT)
                  .thenCompose(lease -> {
                    section.run(lease.token());
                    return lease.releaseAsync();
                  })
                  .join();
      case REACTOR ->
          section ->
              ReactorLocks.withLock(
                      lock, WAIT, lease -> Mono.fromRunnable(() -> section.run(lease.token())))
                  .block();
      case COROUTINES -> new CoroutineCycle(lock);
      case FENCED -> fenced(names.getFirst());
      case LOCK -> Cycle.of(lock.asJavaLock());
      case WITHLOCK ->
          section ->
              lock.withLock(
                  WAIT,
                  lease -> {
                    section.run(lease.token());
                  });
      case SPRING -> annotated(usage.kind(), names);
      case SHEDLOCK -> scheduled(names.getFirst());
      case JDBC -> guarded(lock);
    };
  }

  private DistributedLock lock(Usage.Kind kind, List<String> names) {
    String name = names.getFirst();
    return switch (kind) {
      case MUTEX -> redlock.lock(name);
      case FAIR -> redlock.fairLock(name);
      case READ -> redlock.readWriteLock(name).readLock();
      case WRITE -> redlock.readWriteLock(name).writeLock();
      case SEMAPHORE -> redlock.semaphore(name, Usage.PERMITS);
      case MULTI -> redlock.multiLock(names);
    };
  }

  private Cycle annotated(Usage.Kind kind, List<String> names) {
    if (service == null) {
      service = AnnotatedService.on(redlock);
    }
    AnnotatedService proxy = service;
    String name = names.getFirst();
    return switch (kind) {
      case MUTEX -> section -> proxy.mutex(name, section);
      case FAIR -> section -> proxy.fair(name, section);
      case READ -> section -> proxy.read(name, section);
      case WRITE -> section -> proxy.write(name, section);
      case SEMAPHORE -> section -> proxy.semaphore(name, section);
      case MULTI -> section -> proxy.multi(names, section);
    };
  }

  private Cycle fenced(String name) {
    if (transactional == null) {
      transactional = TransactionalService.on(redlock, database);
    }
    TransactionalService proxy = transactional;
    return section -> proxy.run(name, section);
  }

  /** ShedLock never waits, so a task that finds the lock busy tries again a millisecond later. */
  private Cycle scheduled(String name) {
    LockProvider provider = new RedlockLockProvider(redlock);
    return section -> {
      LockConfiguration task = new LockConfiguration(Instant.now(), name, WAIT, Duration.ZERO);
      Optional<SimpleLock> held = provider.lock(task);
      while (held.isEmpty()) {
        Thread.sleep(1);
        held = provider.lock(task);
      }
      section.run(Section.NO_TOKEN);
      held.get().unlock();
    };
  }

  private Cycle guarded(DistributedLock lock) throws SQLException {
    FenceGuard guard = new FenceGuard();
    Connection connection = DriverManager.getConnection(database);
    connection.setAutoCommit(false);
    return new Cycle() {
      @Override
      public void run(Section section) throws InterruptedException, SQLException {
        try (Lease lease = lock.acquire(WAIT)) {
          guard.claim(connection, lease);
          section.run(lease.token());
          connection.commit();
        }
      }

      @Override
      public void finish() throws SQLException {
        connection.close();
      }
    };
  }
}
