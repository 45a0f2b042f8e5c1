package dev.redlock.cli;

import dev.redlock.LockMode;
import dev.redlock.LockStatus;
import dev.redlock.LockStatus.Holder;
import dev.redlock.LockStatus.NodeView;
import dev.redlock.NodeStatus;
import dev.redlock.RedlockAdmin;
import dev.redlock.internal.Text;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi.Style;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code redlock status}. */
@Command(
    description = "List the held locks, or show the named ones with each node's view.",
    footer = {
      "  redlock status",
      "  redlock status nightly-report --json",
      "",
      "Exit codes: 0 held or free; 64 usage; 69 no quorum."
    })
final class StatusCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "The locks to show.")
  private List<String> names = new ArrayList<>();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private Settings settings = new Settings();

  @Override
  public Integer call() {
    names.forEach(LockName::checked);
    List<LockStatus> locks;
    try (RedlockAdmin admin = settings.builder().buildAdmin()) {
      locks = names.isEmpty() ? admin.inspectAll() : names.stream().map(admin::inspect).toList();
    }
    if (json) {
      Terminal.print(Json.ofLocks(locks));
    } else if (names.isEmpty()) {
      list(locks);
    } else {
      locks.forEach(StatusCommand::show);
    }
    if (locks.stream().allMatch(StatusCommand::quorumAnswered)) {
      return ExitCode.OK;
    }
    Terminal.tell("less than a quorum of the nodes answered");
    return ExitCode.NO_QUORUM;
  }

  private static boolean quorumAnswered(LockStatus lock) {
    return lock.nodes().stream().filter(NodeView::answered).count() > lock.nodes().size() / 2;
  }

  private static void list(List<LockStatus> locks) {
    if (locks.isEmpty()) {
      Terminal.print("No lock is held.");
      return;
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("NAME", "STATE", "HOLDER", "TIME LEFT", "WAITERS", "NODES THAT DISAGREE"));
    for (LockStatus lock : locks) {
      String state = Json.word(lock.state());
      String waiters = String.valueOf(lock.waiters());
      String dissent =
          lock.nodes().stream()
              .filter(view -> disagrees(view, lock))
              .map(view -> view.node().node())
              .collect(Collectors.joining(", "));
      if (lock.holders().isEmpty()) {
        rows.add(List.of(lock.name(), state, "-", "-", waiters, dissent));
      }
      for (Holder holder : lock.holders()) {
        String who = describe(holder) + (holder.kept() ? " (gone)" : "");
        String how = holder.kept() ? "kept" : state;
        rows.add(List.of(lock.name(), how, who, timeLeft(holder), waiters, dissent));
      }
    }
    List<String> lines = Terminal.table(rows);
    Terminal.print(Terminal.styled(Style.bold, lines.getFirst()));
    lines.stream().skip(1).forEach(Terminal::print);
  }

  private static void show(LockStatus lock) {
    Terminal.print(
        Terminal.styled(Style.bold, Text.printable(lock.name()))
            + ": "
            + Json.word(lock.state())
            + (lock.waiters() == 0 ? "" : ", " + lock.waiters() + " waiting"));
    for (Holder holder : lock.holders()) {
      Terminal.print(
          "  by " + Text.printable(describe(holder)) + ", time left " + timeLeft(holder));
      if (holder.kept()) {
        Terminal.print(
            "  That holder has gone. The lock is only kept until its --at-least or its fixed term"
                + " ends.");
      }
    }
    List<List<String>> rows = new ArrayList<>();
    for (NodeView view : lock.nodes()) {
      rows.add(List.of(view.node().node(), describe(view, lock)));
    }
    Terminal.table(rows).forEach(line -> Terminal.print("    " + line));
  }

  private static String describe(NodeView view, LockStatus lock) {
    if (!view.answered()) {
      return "no answer: " + view.node().detail();
    }
    List<String> parts = new ArrayList<>();
    for (Holder holder : view.holders()) {
      String by = owners(lock.holders()).contains(holder.owner()) ? "" : " by " + describe(holder);
      parts.add("held" + by + ", time left " + timeLeft(holder));
    }
    if (parts.isEmpty()) {
      parts.add("free");
    }
    if (view.node().state() != NodeStatus.State.VOTING) {
      parts.add(view.node().detail());
    }
    return (disagrees(view, lock) ? "disagrees: " : "") + String.join("; ", parts);
  }

  private static boolean disagrees(NodeView view, LockStatus lock) {
    return view.answered() && !owners(view.holders()).equals(owners(lock.holders()));
  }

  private static Set<String> owners(List<Holder> holders) {
    return holders.stream().map(Holder::owner).collect(Collectors.toSet());
  }

  /** Who it is, in one line that is not yet escaped. */
  static String describe(Holder holder) {
    String mode = holder.mode() == LockMode.EXCLUSIVE ? "" : " (" + Json.word(holder.mode()) + ")";
    return holder
        .details()
        .map(details ->
            "%s pid %s%s since %s, token %s"
                .formatted(
                    details.host(),
                    details.pid(),
                    mode,
                    details.since().truncatedTo(ChronoUnit.SECONDS),
                    details.token()))
        .orElse("another kind of client: " + holder.owner());
  }

  private static String timeLeft(Holder holder) {
    return holder.timeLeft().map(Times::format).orElse("unlimited");
  }
}
