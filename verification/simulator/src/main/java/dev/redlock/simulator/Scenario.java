package dev.redlock.simulator;

import static dev.redlock.internal.protocol.Times.MILLI;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A story of steps and expectations, which shows one rule of the protocol. The safety checks of a
 * seed's run apply to it too. The README beside the stories explains their language.
 */
record Scenario(String name, List<String> lines) {

  /** Time for a few round trips, and far less than any timeout. */
  static final long STEP_TIME = 20 * MILLI;

  private static final long LONGEST_WAIT = 60_000 * MILLI;
  private static final Pattern NODE_LIST = Pattern.compile("n\\d(?: n\\d)+");

  /** A misspelt sentence never happens, so after "not" it would check nothing. */
  private static final Pattern SENTENCE =
      Steps.pattern(
          String.join(
              "|",
              "{who} (gets|holds|waits for|renews|fails to renew) {lock}",
              "somebody holds {lock}|{who} has served the burst",
              "{who} does not get {lock}: (busy|unavailable|other capacity|closed)",
              "{who} loses {lock}: (taken over|revoked|quorum unavailable|process paused|hold limit|closed)",
              "{who} asks {nodes} to (grant|confirm|renew|release|revoke|leave) {lock}"
                  + "(: (granted|refused|done|waiting|revoked|absent|failed|error))?",
              "{who} sees {nodes}: (voting|restart wait|clock jumped|replica|unreachable|failing|duplicate)",
              "{nodes} (wakes {who}|remembers {who}|has the key \\S+|has only its state)"));

  static List<Scenario> readAll(Path folder) throws IOException {
    List<Scenario> all = new ArrayList<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".txt")).sorted().toList()) {
        all.add(read(file));
      }
    }
    return all;
  }

  static Scenario read(Path file) throws IOException {
    return new Scenario(String.valueOf(file.getFileName()), Files.readAllLines(file));
  }

  /** Plays the story. {@code seed} decides only the jitter, on which no story may depend. */
  Optional<Failure> run(long seed, Trace trace) {
    Stage stage = null;
    int firstOfStep = 0;
    int number = 0;
    try {
      for (; number < lines.size(); number++) {
        String line = lines.get(number).strip();
        if (line.isEmpty() || line.startsWith("#")) {
          continue;
        }
        if (stage == null) {
          stage = Steps.setUp(line, seed, trace);
        } else if (line.startsWith(">")) {
          expect(line.substring(1).strip(), stage, trace.sentencesFrom(firstOfStep));
        } else {
          firstOfStep = line.startsWith("and ") ? firstOfStep : trace.size();
          play(line.replaceFirst("^and ", ""), stage, trace, nextLineIsAtOnce(number));
        }
      }
      return Optional.empty();
    } catch (RuntimeException | AssertionError | StackOverflowError e) {
      return Optional.of(new Failure(name + ", line " + (number + 1) + ',', e));
    }
  }

  private boolean nextLineIsAtOnce(int number) {
    return number + 1 < lines.size() && lines.get(number + 1).strip().startsWith("and ");
  }

  private static void play(String step, Stage stage, Trace trace, boolean nextIsAtOnce) {
    World world = stage.world;
    world.note(() -> "* " + step);
    String awaited = step.replaceFirst("^time passes until ", "");
    if (awaited.equals(step)) {
      Steps.play(step, stage);
      world.runFor(nextIsAtOnce ? 0 : STEP_TIME);
      return;
    }
    requireKnown(awaited);
    long limit = world.now() + LONGEST_WAIT;
    for (int seen = trace.size(); !says(trace.sentencesFrom(seen), awaited); ) {
      seen = trace.size();
      if (!world.runNext(limit)) {
        throw new Violation("story", "a minute passed, and not: " + awaited);
      }
    }
  }

  private static void expect(String expectation, Stage stage, List<String> events) {
    String[] ordered = expectation.split(", then ", 2);
    if (ordered.length == 2) {
      expect(ordered[0], stage, events);
      expect(
          ordered[1],
          stage,
          events.stream().dropWhile(event -> !says(List.of(event), ordered[0])).toList());
      return;
    }
    boolean wanted = !expectation.startsWith("not ");
    String sentence = wanted ? expectation : expectation.substring("not ".length());
    requireKnown(sentence);
    List<String> truths = Stream.concat(events.stream(), stage.facts().stream()).toList();
    for (String single : forEachNode(sentence)) {
      if (says(truths, single) != wanted) {
        throw new Violation("story", (wanted ? "expected: " : "did not expect: ") + single);
      }
    }
  }

  /** A sentence without its part after the colon stands for any answer. */
  private static boolean says(List<String> truths, String sentence) {
    return truths.stream().anyMatch(truth -> (truth + ':').startsWith(sentence + ':'));
  }

  private static List<String> forEachNode(String sentence) {
    Matcher nodes = NODE_LIST.matcher(sentence);
    return nodes.find()
        ? Stream.of(nodes.group().split(" ", -1)).map(nodes::replaceFirst).toList()
        : List.of(sentence);
  }

  private static void requireKnown(String sentence) {
    if (!SENTENCE.matcher(sentence).matches()) {
      throw new IllegalArgumentException("no such thing can happen: " + sentence);
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
