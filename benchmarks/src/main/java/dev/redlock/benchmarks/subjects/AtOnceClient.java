package dev.redlock.benchmarks.subjects;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.SetArgs;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.api.async.RedisAsyncCommands;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** The textbook on all nodes at once, on Lettuce. Each round ends as soon as it is decided. */
final class AtOnceClient extends TextbookClient {
  private final List<RedisAsyncCommands<String, String>> nodes = new ArrayList<>();
  private final SetArgs ifFree = SetArgs.Builder.nx().px(LEASE_MILLIS);
  private String script = "";

  AtOnceClient(Endpoints endpoints) throws InterruptedException, ExecutionException {
    super(endpoints);
    RedisClient lettuce = RedisClient.create();
    // A round has one timeout, so its commands need no timers of their own.
    lettuce.setOptions(ClientOptions.builder().timeoutOptions(TimeoutOptions.create()).build());
    for (String uri : endpoints.uris()) {
      RedisAsyncCommands<String, String> node = lettuce.connect(RedisURI.create(uri)).async();
      script = node.scriptLoad(RELEASE).get();
      nodes.add(node);
    }
  }

  @Override
  boolean grant(String key, String owner) throws InterruptedException, ExecutionException {
    return round(node -> node.set(key, owner, ifFree));
  }

  @Override
  void release(String key, String owner) throws InterruptedException, ExecutionException {
    String[] keys = {key};
    round(node -> node.evalsha(script, ScriptOutputType.INTEGER, keys, owner));
  }

  /** Whether a quorum replied with something other than nil. */
  private boolean round(Function<RedisAsyncCommands<String, String>, CompletionStage<?>> command)
      throws InterruptedException, ExecutionException {
    CompletableFuture<Boolean> outcome = new CompletableFuture<>();
    AtomicInteger agreed = new AtomicInteger();
    AtomicInteger possible = new AtomicInteger(nodes.size());
    for (RedisAsyncCommands<String, String> node : nodes) {
      command
          .apply(node)
          .whenComplete((reply, failure) -> {
            if (reply != null
                ? agreed.incrementAndGet() == quorum
                : possible.decrementAndGet() < quorum) {
              outcome.complete(reply != null);
            }
          });
    }
    try {
      return outcome.get(NODE_TIMEOUT_MILLIS, TimeUnit.MILLISECONDS);
    } catch (TimeoutException e) {
      return false;
    }
  }
}
