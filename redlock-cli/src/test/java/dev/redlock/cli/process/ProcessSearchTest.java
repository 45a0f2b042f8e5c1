package dev.redlock.cli.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@EnabledOnOs(OS.LINUX)
class ProcessSearchTest {
  private final String marker = ProcessSearch.newMarker();
  private final ProcessSearch search = new ProcessSearch(marker);
  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void endProcesses() {
    for (Process process : started) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().onExit().join();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSearchFindsAMarkedProcessThatIsNewSinceTheLastOne(boolean complete) throws IOException {
    search.run(complete);
    ProcessHandle marked = startWith(marker, "sleep", "600");
    startWith("ANOTHER_RUN", "sleep", "600");

    search.run(complete);

    assertThat(found()).containsExactly(marked);
  }

  @Test
  void aCompleteSearchFindsTheFamilyThatAReusedIdHidFromGlances() throws IOException {
    ProcessHandle parent = startWith(marker, "sh", "-c", "env -i sleep 600; exit");
    await().until(() -> parent.children().anyMatch(ProcessSearchTest::isSleep));
    ProcessHandle child = parent.children().findAny().orElseThrow();
    search.examineNewProcesses(
        ProcStat.allProcesses(Map.of(Long.toString(parent.pid()), ProcessHandle.current())));
    search.run(false);
    assertThat(found()).isEmpty();

    search.run(true);

    assertThat(found()).containsExactly(parent, child);
  }

  @Test
  void aGlanceNeverCountsAsACompleteSearch() throws IOException {
    ProcessTree tree = new ProcessTree(marker);
    tree.awaitSearch(TimeUnit.MINUTES.toNanos(1));
    long timeOfThatSearch = tree.searchTime();
    long start = System.nanoTime();

    tree.requestGlance();
    await().until(() -> tree.searchTime() != timeOfThatSearch);
    // Once a second glance has found something, the first has recorded all that it will.
    ProcessHandle marked = startWith(marker, "sleep", "600");
    tree.requestGlance();
    await().until(() -> tree.members().contains(marked));

    assertThat(tree.isEmptySince(start)).isFalse();
    assertThat(tree.hasSearchedSince(start)).isFalse();
    tree.requestSearch();
    await().until(() -> tree.hasSearchedSince(start));
  }

  @Test
  void onlyProcessesFromBeforeTheCommandAreSkipped() throws IOException {
    long earlier = ProcStat.startTime(startWith(marker, "sleep", "600").pid());
    long since = await().until(ProcessSearchTest::startTimeOfANewThread, time -> time > earlier);
    search.skipOlderThan(since);
    ProcessHandle later = startWith(marker, "sleep", "600");

    search.run(true);

    assertThat(found()).containsExactly(later);
  }

  private List<ProcessHandle> found() {
    return search.members().stream().map(ProcessSearch.Member::handle).toList();
  }

  private static boolean isSleep(ProcessHandle process) {
    return Arrays.equals(process.info().arguments().orElse(null), new String[] {"600"});
  }

  private static long startTimeOfANewThread() {
    return CompletableFuture.supplyAsync(
            ProcStat::startTimeOfThisThread, task -> new Thread(task).start())
        .join();
  }

  private ProcessHandle startWith(String variable, String... command) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put(variable, "1");
    Process process = builder.start();
    started.add(process);
    return process.toHandle();
  }
}
