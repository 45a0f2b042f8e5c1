package dev.redlock.cli.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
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
    started.forEach(Process::destroyForcibly);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSearchFindsAMarkedProcessThatIsNewSinceTheLastOne(boolean complete) throws IOException {
    search.run(complete);
    ProcessHandle marked = startWith(marker);
    startWith("ANOTHER_RUN");

    search.run(complete);

    assertThat(search.members()).extracting(ProcessSearch.Member::handle).containsExactly(marked);
  }

  @Test
  void onlyProcessesFromBeforeTheCommandAreSkipped() throws IOException {
    long earlier = ProcStat.startTime(startWith(marker).pid());
    await().until(() -> ProcStat.ticksSinceBoot() > earlier);
    search.skipOlderThan(ProcStat.ticksSinceBoot());
    ProcessHandle inTheSameTick = startWith(marker);

    search.run(true);

    assertThat(search.members())
        .extracting(ProcessSearch.Member::handle)
        .containsExactly(inTheSameTick);
  }

  private ProcessHandle startWith(String variable) throws IOException {
    ProcessBuilder builder = new ProcessBuilder("sleep", "600");
    builder.environment().put(variable, "1");
    Process process = builder.start();
    started.add(process);
    return process.toHandle();
  }
}
