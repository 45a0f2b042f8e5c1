package dev.redlock.kinds;

import static dev.redlock.Deployment.PATIENCE;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Work on a thread of its own. */
public record Task<T>(Thread thread, CompletableFuture<T> future) {

  interface Scenario<C> {
    void run(C cell) throws Exception;
  }

  public interface Numbered<T> {
    T call(int index) throws Exception;
  }

  static <T> Task<T> start(Callable<T> work) {
    CompletableFuture<T> future = new CompletableFuture<>();
    Thread thread =
        new Thread(() -> {
          try {
            future.complete(work.call());
          } catch (Exception | Error e) {
            future.completeExceptionally(e);
          }
        });
    thread.setDaemon(true);
    thread.start();
    return new Task<>(thread, future);
  }

  /** Lets {@code count} threads go at the same moment, and returns their results. */
  public static <T> List<T> atOnce(int count, Numbered<T> work) throws Exception {
    CyclicBarrier gate = new CyclicBarrier(count);
    List<Task<T>> tasks = new ArrayList<>();
    IntStream.range(0, count)
        .forEach(index ->
            tasks.add(
                start(() -> {
                  gate.await();
                  return work.call(index);
                })));
    List<T> results = new ArrayList<>();
    for (Task<T> task : tasks) {
      results.add(task.result());
    }
    return results;
  }

  /** One test for each cell. They mostly wait, so all run at the same time. */
  static <C> Stream<DynamicTest> sideBySide(List<C> cells, Scenario<C> scenario) {
    List<DynamicTest> tests = new ArrayList<>();
    for (C cell : cells) {
      Task<C> task =
          start(() -> {
            scenario.run(cell);
            return cell;
          });
      tests.add(DynamicTest.dynamicTest(cell.toString(), () -> task.resultOf(cell)));
    }
    return tests.stream();
  }

  static Stream<DynamicTest> forEachKind(Scenario<Kind> scenario) {
    return sideBySide(List.of(Kind.values()), scenario);
  }

  /** Waits for a stage, and throws its own failure. */
  static <T> T result(CompletionStage<T> stage) throws Exception {
    try {
      return stage.toCompletableFuture().get(4 * PATIENCE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Exception cause) {
        throw cause;
      }
      throw (Error) e.getCause();
    }
  }

  T result() throws Exception {
    return result(future);
  }

  /** Maven reports a dynamic test by its number alone. */
  private void resultOf(Object cell) {
    try {
      result();
    } catch (Exception | AssertionError e) {
      throw new AssertionError(cell + ": " + e, e);
    }
  }
}
