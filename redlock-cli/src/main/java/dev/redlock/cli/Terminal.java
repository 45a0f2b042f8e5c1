package dev.redlock.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.internal.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Help.Ansi;

/** Output for people: UTF-8 under every locale, and colour only on a terminal. */
public final class Terminal {
  static final PrintWriter OUT = new PrintWriter(System.out, true, UTF_8);
  static final PrintWriter ERR = new PrintWriter(System.err, true, UTF_8);

  private Terminal() {}

  /** Prints a line to standard output. */
  public static void print(String line) {
    OUT.println(line);
  }

  /** Prints a message to standard error. Its line breaks are kept. */
  public static void tell(String message) {
    ERR.println("redlock: " + String.join("\n", message.lines().map(Text::printable).toList()));
  }

  /** The text in a style, if standard output is a terminal. */
  public static String styled(Ansi.Style style, String text) {
    return Ansi.AUTO.enabled() ? style.on() + text + Ansi.Style.reset.on() : text;
  }

  /** The rows with their cells escaped and their columns aligned. */
  static List<String> table(List<List<String>> rows) {
    List<List<String>> cells =
        rows.stream().map(row -> row.stream().map(Text::printable).toList()).toList();
    int[] widths = new int[cells.getFirst().size()];
    for (List<String> row : cells) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], row.get(i).length());
      }
    }
    List<String> lines = new ArrayList<>();
    for (List<String> row : cells) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        line.append(row.get(i)).append(" ".repeat(widths[i] - row.get(i).length() + 2));
      }
      lines.add(line.toString().stripTrailing());
    }
    return lines;
  }
}
