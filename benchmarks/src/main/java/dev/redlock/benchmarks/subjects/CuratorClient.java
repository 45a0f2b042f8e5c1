package dev.redlock.benchmarks.subjects;

import java.util.List;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Curator's mutex. */
final class CuratorClient implements Client {
  /** The session must outlast the time for which this JVM is stopped. */
  private static final int SESSION_MILLIS = 3_600_000;

  private final CuratorFramework curator;

  CuratorClient(Endpoints endpoints) throws InterruptedException {
    curator =
        CuratorFrameworkFactory.builder()
            .connectString(String.join(",", endpoints.uris()))
            .sessionTimeoutMs(SESSION_MILLIS)
            .retryPolicy(new ExponentialBackoffRetry(100, 5))
            .build();
    curator.start();
    curator.blockUntilConnected();
  }

  @Override
  public Cycle prepare(Usage usage, List<String> names) throws Exception {
    String path = "/" + names.getFirst();
    // Curator's own parent would be a container, which the servers delete whenever it is empty.
    curator.create().idempotent().forPath(path);
    InterProcessMutex mutex = new InterProcessMutex(curator, path);
    return section -> {
      mutex.acquire();
      section.run(Section.NO_TOKEN);
      mutex.release();
    };
  }
}
