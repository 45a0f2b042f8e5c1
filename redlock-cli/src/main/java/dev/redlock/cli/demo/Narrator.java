package dev.redlock.cli.demo;

import dev.redlock.cli.Terminal;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Help.Ansi.Style;

/** Prints what the demo observes, as it happens, and counts its checks. Thread-safe. */
@SuppressWarnings("AnnotateFormatMethod") // The annotation would be this module's only use of it.
final class Narrator {
  static final Duration PATIENCE = Duration.ofSeconds(20);

  private final long startedAt = System.nanoTime();
  private int checks;
  private int failures;

  synchronized void scene(String title) {
    Terminal.print("");
    Terminal.print(Terminal.styled(Style.bold, title));
  }

  synchronized void say(String format, Object... values) {
    String time = String.format(Locale.ROOT, "%5.1fs  ", seconds());
    Terminal.print(Terminal.styled(Style.faint, time) + String.format(Locale.ROOT, format, values));
  }

  synchronized void check(boolean held, String format, Object... values) {
    checks++;
    failures += held ? 0 : 1;
    String verdict =
        held ? Terminal.styled(Style.fg_green, "    ok") : Terminal.styled(Style.fg_red, "FAILED");
    Terminal.print(verdict + "  " + String.format(Locale.ROOT, format, values));
  }

  /** Prints the verdict, and returns whether every check held. */
  synchronized boolean conclude() {
    scene(
        failures == 0
            ? String.format(Locale.ROOT, "All %d checks held, in %.0f s.", checks, seconds())
            : failures + " of " + checks + " checks failed.");
    return failures == 0;
  }

  static void await(String what, BooleanSupplier condition)
      throws InterruptedException, TimeoutException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new TimeoutException("waited " + PATIENCE.toSeconds() + " s for " + what);
      }
      Thread.sleep(5);
    }
  }

  private double seconds() {
    return (System.nanoTime() - startedAt) / 1e9;
  }
}
