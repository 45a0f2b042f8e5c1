package dev.redlock.spring;

import static dev.redlock.spring.Fixture.LEASE;
import static dev.redlock.spring.Fixture.await;
import static dev.redlock.spring.Fixture.awaitVoting;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.Redlock;
import dev.redlock.shedlock.RedlockLockProvider;
import dev.redlock.testkit.Links;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockProvider;
import net.javacrumbs.shedlock.spring.annotation.EnableSchedulerLock;
import net.javacrumbs.shedlock.spring.annotation.SchedulerLock;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

class ShedLockTest {
  private static final String NAME = "cut-off task";

  @EnableSchedulerLock(defaultLockAtMostFor = "10m")
  static class Scheduling {
    @Bean
    LockProvider lockProvider(Redlock redlock) {
      return new RedlockLockProvider(redlock);
    }
  }

  static class Tasks {
    @SchedulerLock(name = NAME)
    public void run(Runnable body) {
      body.run();
    }
  }

  @Test
  void aTaskThatIsCutOffKeepsOthersOutUntilItEnds() {
    LockProvider otherInstance = new RedlockLockProvider(Fixture.RIVAL);
    var sameTask =
        new LockConfiguration(Instant.now(), NAME, Duration.ofMinutes(10), Duration.ZERO);
    AtomicBoolean finished = new AtomicBoolean();
    try (Links links = Fixture.NODES.newLinks()) {
      Fixture.application(Scheduling.class, Tasks.class)
          .withPropertyValues(Fixture.properties(links.uris()))
          .run(context -> {
            Redlock client = awaitVoting(context.getBean(Redlock.class));
            Runnable task =
                () -> {
                  links.cut(0, 1, 2);
                  await()
                      .during(LEASE.multipliedBy(2))
                      .until(() -> otherInstance.lock(sameTask).isEmpty());
                  links.heal();
                  awaitVoting(client);
                  finished.set(true);
                };
            context.getBean(Tasks.class).run(task);

            assertThat(finished).isTrue();
            await().until(() -> !Fixture.isHeld(NAME));
          });
    }
  }
}
