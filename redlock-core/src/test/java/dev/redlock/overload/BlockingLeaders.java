package dev.redlock.overload;

import static dev.redlock.Deployment.PATIENCE;
import static dev.redlock.Deployment.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.LeaderElection;
import dev.redlock.LeaderListener;
import dev.redlock.Lease;
import dev.redlock.LossReason;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;

/** Many elections, whose listeners block both when they lead and when they are told to stop. */
record BlockingLeaders(int count) implements Overload {
  @Override
  public void run(Application application) throws Exception {
    CountDownLatch notLeading = new CountDownLatch(count);
    CountDownLatch notStopping = new CountDownLatch(count);
    CompletableFuture<Void> stopped = new CompletableFuture<>();
    LeaderListener listener =
        new LeaderListener() {
          @Override
          public void onElected(Lease lease) {
            notLeading.countDown();
            lease.whenLost().toCompletableFuture().join();
          }

          @Override
          public void onLost(Lease lease, LossReason reason) {
            notStopping.countDown();
            stopped.join();
          }
        };
    List<LeaderElection> elections = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      elections.add(application.client.leaderElection("boss:" + i, listener));
    }

    assertThat(notLeading.await(PATIENCE.toSeconds(), SECONDS)).isTrue();
    CompletableFuture<Boolean> other =
        application.client.lock("other").acquireAsync(PATIENCE).thenCompose(Lease::releaseAsync);
    assertThat(other.get(PATIENCE.toSeconds(), SECONDS)).isTrue();
    assertThat(elections).allMatch(LeaderElection::isLeader);
    assertThat(application.healthIsUp()).isTrue();

    elections.forEach(election -> new Thread(election::close).start());
    application.staysWellUntil(() -> notStopping.getCount() == 0);
    stopped.complete(null);
    await().until(() -> application.client.inspectAll().size() == 1);
    application.finish();
  }
}
