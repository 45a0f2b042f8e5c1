package dev.redlock.cli;

import dev.redlock.ForeignHolderException;
import dev.redlock.LockStatus.Holder;
import dev.redlock.RedlockAdmin;
import dev.redlock.internal.Text;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code redlock revoke}. */
@Command(
    description = "Free a stuck lock without making two valid holders.",
    footer = {
      "  redlock revoke nightly-report",
      "",
      "The holder's next renewal is refused, and the lock frees within one restart wait.",
      "Exit codes: 0 revoked or free; 1 held by another kind of client; 64 usage; 69 no quorum."
    })
final class RevokeCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "The lock's name.")
  private String name = "";

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Mixin private Settings settings = new Settings();

  @Override
  public Integer call() {
    LockName.checked(name);
    List<Holder> revoked;
    try (RedlockAdmin admin = settings.builder().buildAdmin()) {
      revoked = admin.revoke(name);
    } catch (ForeignHolderException e) {
      Terminal.tell(String.valueOf(e.getMessage()));
      return ExitCode.FAILED;
    }
    if (json) {
      Terminal.print(Json.ofRevoked(name, revoked));
    } else if (revoked.isEmpty()) {
      Terminal.print(Text.printable(name) + " is free, so there was nothing to revoke.");
    } else {
      for (Holder holder : revoked) {
        Terminal.print(
            Text.printable("Revoked " + name + " from " + StatusCommand.describe(holder)));
      }
      Terminal.print("The lock frees within one restart wait.");
    }
    return ExitCode.OK;
  }
}
