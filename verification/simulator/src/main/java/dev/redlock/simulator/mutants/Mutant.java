package dev.redlock.simulator.mutants;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A rule, removed by replacing text in a copy of the core, and the scenario that shows the rule.
 */
record Mutant(String name, String scenario, List<Edit> edits) {

  record Edit(String file, String text, String replacement) {}

  /** Reads mutants.txt, whose head explains its format. */
  static List<Mutant> readAll(Path root) throws IOException {
    List<Mutant> mutants = new ArrayList<>();
    List<Edit> edits = new ArrayList<>();
    String file = "";
    String text = "";
    for (String line : Files.readAllLines(root.resolve("verification/simulator/mutants.txt"))) {
      if (line.isBlank() || line.startsWith("#")) {
        continue;
      }
      String rest = line.substring(1).strip();
      switch (line.charAt(0)) {
        case '=' -> {
          edits = new ArrayList<>();
          mutants.add(new Mutant(rest, "", edits));
        }
        case '?' -> {
          String name = mutants.removeLast().name();
          mutants.add(new Mutant(name, rest + ".txt", edits));
        }
        case '@' -> file = rest;
        case '-' -> text = rest;
        case '+' -> edits.add(new Edit(file, text, rest));
        default -> throw new IOException("mutants.txt has a line without a sign: " + line);
      }
    }
    return mutants;
  }

  /** The core's sources and resources, by their paths from the class path's root. */
  static Map<Path, String> readCore(Path root) throws IOException {
    Map<Path, String> files = new LinkedHashMap<>();
    for (String kind : List.of("java", "resources")) {
      Path folder = root.resolve("redlock-core/src/main").resolve(kind);
      for (String name : List.of("protocol", "node", "script")) {
        String part = "dev/redlock/internal/" + name;
        if (Files.isDirectory(folder.resolve(part))) {
          try (Stream<Path> paths = Files.list(folder.resolve(part))) {
            for (Path path : paths.sorted().toList()) {
              files.put(folder.relativize(path), Files.readString(path));
            }
          }
        }
      }
    }
    return files;
  }

  /** Returns an edited copy, or throws {@link IllegalStateException} if an edit does not fit. */
  Map<Path, String> applyTo(Map<Path, String> core) {
    Map<Path, String> copy = new LinkedHashMap<>(core);
    for (Edit edit : edits) {
      Map.Entry<Path, String> file =
          copy.entrySet().stream()
              .filter(entry -> entry.getKey().endsWith(edit.file()))
              .findFirst()
              .orElseThrow(() -> new IllegalStateException("there is no " + edit.file()));
      String source = file.getValue();
      int at = source.indexOf(edit.text());
      if (at < 0 || at != source.lastIndexOf(edit.text())) {
        throw new IllegalStateException(edit.file() + " must have exactly one: " + edit.text());
      }
      file.setValue(source.replace(edit.text(), edit.replacement()));
    }
    return copy;
  }

  @Override
  public String toString() {
    return name;
  }
}
