package dev.redlock.simulator.mutants;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.simulator.Trial;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.tools.ToolProvider;

/**
 * Runs the scenarios, and then the seeds, on each mutant. Only a broken promise or a story that
 * goes differently is a catch. A mutant that does not apply, does not compile, throws or hangs is
 * an error.
 */
public final class Mutants {

  /** For a mutant that no scenario catches. */
  private static final int SEEDS = Integer.getInteger("seeds", 20_000);

  private static final int TIMEOUT_MINUTES = 15;

  enum Verdict {
    CAUGHT,
    SURVIVED,
    ERROR
  }

  record Result(Verdict verdict, String how) {}

  private final Map<Path, String> core;
  private final Path scenarios;
  private final Path scratch;

  Mutants(Path root, Path scratch) throws IOException {
    this.core = Mutant.readCore(root);
    this.scenarios = root.resolve("verification/simulator/scenarios");
    this.scratch = scratch;
  }

  /** Takes the checkout, an empty folder, and optionally words from the names of those to run. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path root = Path.of(arguments[0]);
    String wanted = String.join(" ", List.of(arguments).subList(2, arguments.length));
    List<Mutant> chosen =
        Mutant.readAll(root).stream().filter(mutant -> mutant.name().contains(wanted)).toList();
    if (chosen.isEmpty()) {
      System.err.println("No mutant's name contains \"" + wanted + "\"");
      System.exit(64);
    }
    System.exit(new Mutants(root, Path.of(arguments[1])).run(chosen) ? 0 : 1);
  }

  private boolean run(List<Mutant> mutants) throws IOException, InterruptedException {
    int caught = 0;
    int controlSeeds = 0;
    for (Mutant mutant : mutants) {
      Result result = trial(mutant, SEEDS);
      print(result.verdict().name(), mutant.name(), result);
      if (result.verdict() == Verdict.CAUGHT) {
        caught++;
        if (result.how().startsWith("seed ")) {
          controlSeeds = Math.max(controlSeeds, Integer.parseInt(result.how().split(" ", 3)[1]));
        }
      }
    }
    // If the unchanged code fails too, a failure says nothing about a mutant.
    Result control = trial(new Mutant("control", "", List.of()), controlSeeds);
    boolean sound = control.verdict() == Verdict.SURVIVED;
    print(sound ? "CONTROL" : "ERROR", "the same copy with no edit", control);
    System.out.println("caught " + (sound ? caught : 0) + " of " + mutants.size());
    return sound && caught == mutants.size();
  }

  Result trial(Mutant mutant, int seeds) throws IOException, InterruptedException {
    Path folder = Files.createTempDirectory(scratch, "mutant");
    try (MutantLoader loader = new MutantLoader(folder)) {
      build(mutant.applyTo(core), folder);
      Callable<?> trial =
          (Callable<?>)
              loader
                  .loadClass(Trial.class.getName())
                  .getConstructor(Path.class, String.class, int.class)
                  .newInstance(scenarios, mutant.scenario(), seeds);
      FutureTask<Object> task = new FutureTask<>(trial::call);
      Thread.ofPlatform().daemon().start(task);
      return ((Optional<?>) task.get(TIMEOUT_MINUTES, TimeUnit.MINUTES))
          .map(how -> new Result(Verdict.CAUGHT, how.toString()))
          .orElse(new Result(Verdict.SURVIVED, "passes every scenario and " + seeds + " seeds"));
    } catch (TimeoutException e) {
      return new Result(Verdict.ERROR, "did not end within " + TIMEOUT_MINUTES + " minutes");
    } catch (IllegalStateException | ExecutionException | ReflectiveOperationException e) {
      return new Result(Verdict.ERROR, String.valueOf(e.getMessage()));
    }
  }

  /** Writes and compiles the changed files. The others are on the class path. */
  private void build(Map<Path, String> files, Path folder) throws IOException {
    List<String> javac = new ArrayList<>(List.of("-proc:none", "-encoding", "UTF-8", "-nowarn"));
    javac.addAll(List.of("-cp", System.getProperty("java.class.path"), "-d", folder.toString()));
    int options = javac.size();
    for (Map.Entry<Path, String> file : files.entrySet()) {
      if (!file.getValue().equals(core.get(file.getKey()))) {
        Path path = folder.resolve(file.getKey());
        Files.createDirectories(path.getParent());
        Files.writeString(path, file.getValue());
        if (path.toString().endsWith(".java")) {
          javac.add(path.toString());
        }
      }
    }
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String[] arguments = javac.toArray(new String[0]);
    if (javac.size() > options
        && ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments) != 0) {
      throw new IllegalStateException("does not compile: " + errors.toString(UTF_8));
    }
  }

  private static void print(String verdict, String name, Result result) {
    System.out.printf("%-9s%s%n%9s%s%n", verdict, name, "", result.how());
  }
}
