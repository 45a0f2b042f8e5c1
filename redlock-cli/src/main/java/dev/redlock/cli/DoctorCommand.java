package dev.redlock.cli;

import dev.redlock.Diagnosis;
import dev.redlock.Diagnosis.Finding;
import dev.redlock.NodeStatus;
import dev.redlock.RedlockAdmin;
import dev.redlock.internal.Text;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi.Style;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code redlock doctor}. */
@Command(
    description = "Say whether this deployment is safe, and how to cure what is not.",
    footer = {
      "  redlock doctor --nodes redis://a,redis://b,redis://c",
      "  redlock doctor --json",
      "  redlock doctor --ready      # between the steps of a rolling restart",
      "",
      "It changes nothing on the nodes. Exit codes: 0 nothing is unsafe; 1 otherwise; 64 usage."
    })
final class DoctorCommand implements Callable<Integer> {
  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Option(names = "--ready", description = "Also exit 1 unless every node votes.")
  private boolean ready;

  @Mixin private Settings settings = new Settings();

  @Override
  public Integer call() {
    Diagnosis diagnosis;
    try (RedlockAdmin admin = settings.builder().buildAdmin()) {
      diagnosis = admin.diagnose();
    }
    boolean unready =
        ready
            && diagnosis.nodes().stream().anyMatch(node -> node.state() != NodeStatus.State.VOTING);
    if (json) {
      Terminal.print(Json.ofDiagnosis(diagnosis));
    } else {
      print(diagnosis);
      if (unready) {
        Terminal.print("Not ready: not every node votes.");
      }
    }
    return diagnosis.isSafe() && !unready ? ExitCode.OK : ExitCode.FAILED;
  }

  private static void print(Diagnosis diagnosis) {
    Terminal.table(
            diagnosis.nodes().stream()
                .map(node -> List.of(node.node(), Json.word(node.state())))
                .toList())
        .forEach(Terminal::print);
    diagnosis.findings().forEach(DoctorCommand::print);
    Terminal.print("");
    Terminal.print(
        diagnosis.isSafe()
            ? Terminal.styled(Style.fg_green, "Nothing is unsafe.")
            : Terminal.styled(Style.fg_red, "This deployment is unsafe."));
  }

  private static void print(Finding finding) {
    Style style =
        switch (finding.severity()) {
          case UNSAFE -> Style.fg_red;
          case WARNING -> Style.fg_yellow;
          case INFO -> Style.bold;
        };
    String where = finding.nodes().isEmpty() ? "" : " on " + String.join(", ", finding.nodes());
    Terminal.print("");
    Terminal.print(
        Terminal.styled(style, finding.severity().name())
            + " "
            + Text.printable(finding.code() + where));
    Terminal.print("  " + Text.printable(finding.problem()));
    if (!finding.cure().isEmpty()) {
      Terminal.print("  Cure: " + Text.printable(finding.cure()));
    }
  }
}
