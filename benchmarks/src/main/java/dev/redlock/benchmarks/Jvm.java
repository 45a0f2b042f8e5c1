package dev.redlock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.benchmarks.subjects.Subject;
import dev.redlock.testkit.ChildProcess;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The harness's handle on a {@link Worker}. Its standard error goes to a log beside the results.
 */
final class Jvm implements AutoCloseable {
  /** How far past its length a request may run. */
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  /** A request that the worker did not answer with numbers. */
  static final class Failure extends RuntimeException {
    Failure(String message) {
      super(message);
    }
  }

  private final ChildProcess child;
  private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();

  Jvm(Subject subject, Options options, Map<String, String> environment) {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "-Xms1g",
                "-Xmx1g",
                "-XX:-UseDynamicNumberOfCompilerThreads",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"));
    options.jvmArguments.forEach(flag -> flags.add(flag.replace("{subject}", subject.id())));
    ProcessBuilder builder = java(flags, Worker.class.getName(), subject.name());
    builder.environment().putAll(environment);
    builder.redirectError(ProcessBuilder.Redirect.appendTo(options.log(subject).toFile()));
    child = ChildProcess.start(builder);
    Thread.ofPlatform().name("answers").daemon().start(this::readAnswers);
  }

  /** Unlike the test kit's JVMs, these have the optimizing compiler and the default collector. */
  static ProcessBuilder java(List<String> flags, String mainClass, String argument) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-XX:-UsePerfData");
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), mainClass, argument));
    return new ProcessBuilder(command);
  }

  ChildProcess child() {
    return child;
  }

  double[] ask(Request request) throws InterruptedException {
    send(request);
    return answer(request);
  }

  void send(Request request) {
    try {
      child.process().getOutputStream().write((request.line() + "\n").getBytes(UTF_8));
      child.process().getOutputStream().flush();
    } catch (IOException e) {
      answers.add(Worker.FAILURE + e);
    }
  }

  /** A failure ends the worker, whose threads could otherwise disturb later runs. */
  double[] answer(Request request) throws InterruptedException {
    long limit = request.length().plus(PATIENCE).toSeconds();
    String answer = answers.poll(limit, TimeUnit.SECONDS);
    if (answer == null || answer.startsWith(Worker.FAILURE)) {
      // A worker that is still busy would not read the end of its input, but it heeds a signal.
      child.signal("TERM");
      close();
      throw new Failure(
          answer == null
              ? "not finished in " + limit + " s"
              : answer.substring(Worker.FAILURE.length()));
    }
    return Stream.of(answer.substring(Worker.ANSWER.length()).split(" ", -1))
        .mapToDouble(Double::parseDouble)
        .toArray();
  }

  private void readAnswers() {
    try (BufferedReader out = child.process().inputReader(UTF_8)) {
      for (String line; (line = out.readLine()) != null; ) {
        if (line.startsWith(Worker.ANSWER) || line.startsWith(Worker.FAILURE)) {
          answers.add(line);
        } else {
          System.err.println(line);
        }
      }
      answers.add(Worker.FAILURE + "its JVM ended");
    } catch (IOException e) {
      answers.add(Worker.FAILURE + e);
    }
  }

  /** Lets the worker exit by itself first, so that a profiler can write its recording. */
  @Override
  public void close() {
    try (child) {
      child.thaw();
      child.process().getOutputStream().close();
      child.process().waitFor(20, TimeUnit.SECONDS);
    } catch (IOException e) {
      // It has ended already.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
