package dev.redlock.cli;

import dev.redlock.ConfigurationException;
import dev.redlock.QuorumUnavailableException;
import dev.redlock.RedlockException;
import dev.redlock.cli.demo.DemoCommand;
import dev.redlock.cli.demo.DevCommand;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The root command, which {@link Start} calls. */
@Command(
    name = "redlock",
    scope = ScopeType.INHERIT,
    exitCodeOnExecutionException = ExitCode.INTERNAL,
    mixinStandardHelpOptions = true,
    versionProvider = Main.class,
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    footerHeading = "%nExamples:%n",
    description =
        "A fenced distributed lock on Redis: one server, Sentinel, a Cluster or a quorum.",
    footer = {
      "  export REDLOCK_NODES=redis://a,redis://b,redis://c",
      "  redlock doctor",
      "  redlock run -n nightly-report -- ./report.sh",
      "  redlock status",
      "  redlock run --help"
    })
public final class Main implements IVersionProvider {
  /** Runs one command and exits. */
  public static void main(String[] args) {
    int exitCode;
    try {
      exitCode = execute(commandLine(args), args.length == 0 ? new String[] {"--help"} : args);
    } catch (RuntimeException | Error e) {
      // The JVM would exit with 1, which a script would take for a busy lock.
      e.printStackTrace(Terminal.ERR);
      exitCode = ExitCode.INTERNAL;
    }
    ClassData.discardList();
    System.exit(args.length == 0 ? ExitCode.USAGE : exitCode);
  }

  private static CommandLine commandLine(String[] args) {
    CommandLine commandLine = new CommandLine(new Main());
    // Reading a command's annotations is most of picocli's start-up, so only the one in use is
    // read.
    Map<String, Class<?>> commands = commands();
    if (args.length > 0 && commands.containsKey(args[0]) && !args[0].equals("completion")) {
      commands.keySet().retainAll(Set.of(args[0]));
    }
    commands.forEach(commandLine::addSubcommand);
    return commandLine;
  }

  /** Returns the exit code. */
  static int execute(CommandLine commandLine, String... args) {
    return commandLine
        .setExpandAtFiles(false)
        .setOut(Terminal.OUT)
        .setErr(Terminal.ERR)
        .setParameterExceptionHandler(Main::misused)
        .setExecutionExceptionHandler(Main::failed)
        .execute(args);
  }

  private static Map<String, Class<?>> commands() {
    Map<String, Class<?>> commands = new LinkedHashMap<>();
    commands.put("run", RunCommand.class);
    commands.put("status", StatusCommand.class);
    commands.put("revoke", RevokeCommand.class);
    commands.put("doctor", DoctorCommand.class);
    commands.put("demo", DemoCommand.class);
    commands.put("dev", DevCommand.class);
    commands.put("completion", Completion.class);
    return commands;
  }

  @Override
  public String[] getVersion() {
    return new String[] {"redlock " + Main.class.getPackage().getImplementationVersion()};
  }

  private static int misused(ParameterException e, String[] args) {
    String message = String.valueOf(e.getMessage());
    if (e instanceof UnmatchedArgumentException unmatched && !unmatched.getUnmatched().isEmpty()) {
      // What follows a mistyped --password is a password, so only the option's name is repeated.
      String first = unmatched.getUnmatched().getFirst();
      if (first.startsWith("-")) {
        message = "unknown option " + first.replaceFirst("(?s)^(--[^=]*|-.).*", "$1");
      } else if (e.getCommandLine().getParent() == null) {
        message = "unknown command " + first;
      } else {
        message = "too many arguments";
      }
      if (!unmatched.getSuggestions().isEmpty()) {
        message += ". Did you mean " + unmatched.getSuggestions().getFirst() + "?";
      }
    }
    return usage(
        message
            .replaceAll("(?s)(?<=://).*@|[^\\s']*:\\S*@", "***@")
            .replaceAll("(?s)(--password=).*", "$1***'"),
        e.getCommandLine());
  }

  private static int usage(String message, CommandLine command) {
    Terminal.tell(message + "\nSee `" + command.getCommandSpec().qualifiedName() + " --help`.");
    return ExitCode.USAGE;
  }

  private static int failed(Exception e, CommandLine command, ParseResult parsed) {
    String message = String.valueOf(e.getMessage());
    return switch (e) {
      case IllegalArgumentException _ -> usage(message, command);
      case QuorumUnavailableException _, ConfigurationException _ ->
          fail(message, ExitCode.NO_QUORUM);
      case RedlockException _ -> fail(message, ExitCode.INTERNAL);
      case IOException _, UncheckedIOException _ -> fail(message, ExitCode.SYSTEM);
      default -> {
        e.printStackTrace(Terminal.ERR);
        yield ExitCode.INTERNAL;
      }
    };
  }

  private static int fail(String message, int exitCode) {
    Terminal.tell(message);
    return exitCode;
  }

  @Command(
      description = "Print the completion script for bash and zsh.",
      footer = "  source <(redlock completion)")
  static final class Completion extends AutoComplete.GenerateCompletion {}
}
