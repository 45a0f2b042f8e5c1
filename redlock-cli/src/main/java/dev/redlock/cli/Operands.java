package dev.redlock.cli;

import dev.redlock.cli.process.Launcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The lock's name and the command of {@code redlock run}. */
final class Operands {
  private static final String SEPARATOR = "--";

  @Option(
      names = {"-c", "--command"},
      paramLabel = "STRING",
      description = "Run STRING with $SHELL, or /bin/sh.")
  private @Nullable String script;

  @Parameters(index = "0", paramLabel = "NAME", description = "The lock's name.")
  private String name = "";

  @Parameters(
      index = "1..*",
      paramLabel = "COMMAND",
      parameterConsumer = Rest.class,
      description = "The command and its arguments, which reach it untouched.")
  private List<String> words = new ArrayList<>();

  @Spec private CommandSpec spec = CommandSpec.create();

  String name() {
    return LockName.checked(name);
  }

  Launcher launcher() {
    List<String> arguments = spec.root().commandLine().getParseResult().originalArgs();
    if (script != null) {
      if (!words.isEmpty()) {
        throw new IllegalArgumentException("-c takes one string and no further command; quote it");
      }
      String shell = System.getenv().getOrDefault("SHELL", "");
      return new Launcher(
          List.of(shell.isEmpty() ? "/bin/sh" : shell, "-c", script),
          arguments.lastIndexOf(script));
    }

    List<String> command = words;
    // `run -- -name -- command` has two separators. With one, `run -- echo hi` forgot the name.
    int separator = arguments.indexOf(SEPARATOR);
    if (separator >= 0 && separator == arguments.size() - words.size() - 2) {
      if (words.isEmpty() || !words.getFirst().equals(SEPARATOR)) {
        throw new IllegalArgumentException("the lock's name is missing before --");
      }
      command = words.subList(1, words.size());
    }
    if (command.isEmpty()) {
      throw new IllegalArgumentException("the command is missing after the lock's name");
    }
    return new Launcher(command, arguments.size() - 1);
  }

  /** From the command's first word on, nothing is an option of ours. */
  static final class Rest implements IParameterConsumer {
    @Override
    public void consumeParameters(Stack<String> arguments, ArgSpec words, CommandSpec command) {
      List<String> rest = new ArrayList<>();
      while (!arguments.isEmpty()) {
        rest.add(arguments.pop());
      }
      words.setValue(rest);
    }
  }
}
