package dev.redlock.cli.process;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Starts a command with the very bytes that {@code redlock} was given, and the caller's
 * environment. It goes through {@code sh}'s {@code exec}, which leaves no shell behind, searches
 * PATH and gives 126 and 127 as a shell does. No argument is ever part of the shell's script.
 */
public final class Launcher {
  /** The start script puts argument N here, if it may not be text. */
  private static final String RAW = "REDLOCK_RAW_";

  /** For a variable that the start script changed: "=" and its value, or empty for unset. */
  private static final String SAVED = "REDLOCK_SAVED_";

  private final List<String> words;
  private final int lastPosition;

  /**
   * Describes a command.
   *
   * @param lastPosition the index of its last word among the arguments of {@code redlock}
   * @throws IllegalArgumentException if a word has lost bytes that cannot be restored
   */
  public Launcher(List<String> words, int lastPosition) {
    this.words = List.copyOf(words);
    this.lastPosition = lastPosition;
    if (lastPosition < 0 && words.stream().anyMatch(Launcher::isDamaged)) {
      throw new IllegalArgumentException("the command is not UTF-8; put a space after -c");
    }
  }

  /** Whether the JVM met bytes that it could not decode. */
  public static boolean isDamaged(String argument) {
    return argument.indexOf('\uFFFD') >= 0;
  }

  Process start(Map<String, String> variables) throws IOException {
    ProcessBuilder builder = new ProcessBuilder().inheritIO();
    Map<String, String> environment = builder.environment();
    List<String> restored = new ArrayList<>();
    StringBuilder arguments = new StringBuilder();
    for (int i = 0; i < words.size(); i++) {
      String raw = RAW + (lastPosition - (words.size() - 1 - i));
      boolean restore = isDamaged(words.get(i)) && environment.containsKey(raw);
      if (restore) {
        restored.add(raw);
      }
      arguments.append(" \"${").append(restore ? raw : String.valueOf(i + 1)).append("}\"");
    }
    environment.keySet().removeIf(name -> name.startsWith(RAW) && !restored.contains(name));
    restoreSaved(environment);
    environment.putAll(variables);

    String script = "exec \"$@\"";
    if (!restored.isEmpty()) {
      script = "set --" + arguments + "; unset " + String.join(" ", restored) + "; " + script;
    }
    List<String> command = CallerSignals.shell(script);
    command.addAll(words);
    return builder.command(command).start();
  }

  private static void restoreSaved(Map<String, String> environment) {
    for (String saved : List.copyOf(environment.keySet())) {
      if (saved.startsWith(SAVED)) {
        String name = saved.substring(SAVED.length());
        String value = environment.remove(saved);
        environment.remove(name);
        if (value != null && !value.isEmpty()) {
          environment.put(name, value.substring(1));
        }
      }
    }
  }
}
