package dev.redlock.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.RedlockException;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** A failure that a test cannot cause from outside. */
class ExitCodeTest {

  @Test
  void aFailureOfTheClientIsNotTakenForABusyLock() {
    Runnable failing =
        () -> {
          throw new RedlockException("The client's own threads are not running");
        };
    CommandLine commandLine =
        new CommandLine(new Main())
            .addSubcommand("run", CommandSpec.wrapWithoutInspection(failing));

    assertThat(Main.execute(commandLine, "run")).isEqualTo(70);
  }
}
