package dev.redlock.benchmarks.subjects;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.etcd.jetcd.ByteSequence;
import java.util.List;
import java.util.concurrent.ExecutionException;

/** etcd's lock service, through jetcd. */
final class EtcdClient implements Client {
  private static final long LEASE_SECONDS = 3_600;

  private final io.etcd.jetcd.Client etcd;

  EtcdClient(Endpoints endpoints) {
    etcd = io.etcd.jetcd.Client.builder().endpoints(endpoints.addresses()).build();
  }

  @Override
  public Cycle prepare(Usage usage, List<String> names)
      throws InterruptedException, ExecutionException {
    ByteSequence name = ByteSequence.from(names.getFirst(), UTF_8);
    // In etcd the lease is the owner, so each thread has one for all its cycles.
    long lease = etcd.getLeaseClient().grant(LEASE_SECONDS).get().getID();
    var locks = etcd.getLockClient();
    return section -> {
      ByteSequence key = locks.lock(name, lease).get().getKey();
      section.run(Section.NO_TOKEN);
      locks.unlock(key).get();
    };
  }
}
