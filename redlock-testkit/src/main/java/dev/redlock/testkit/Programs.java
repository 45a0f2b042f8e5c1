package dev.redlock.testkit;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the programs that tests start. */
public final class Programs {
  static final String ROOT_PROPERTY = "redlock.root";

  private Programs() {}

  /**
   * Returns the server that {@code REDIS_SERVER} names, or else {@code redis-server} or {@code
   * valkey-server} as {@link #find} finds them.
   *
   * @throws IllegalStateException if there is none, with the command that installs one
   */
  public static Path redisServer() {
    Optional<String> chosen = variable("REDIS_SERVER");
    if (chosen.isPresent()) {
      String name = chosen.get();
      return (name.contains("/") ? executable(Path.of(name)) : onPath(name))
          .orElseThrow(() -> new IllegalStateException("REDIS_SERVER is not a program: " + name));
    }
    return find("redis-server", "valkey-server")
        .orElseThrow(() ->
            new IllegalStateException(
                "Found no redis-server or valkey-server on PATH. Install one (sudo apt-get install redis-server, or brew install redis), or set REDIS_SERVER to its path."));
  }

  /**
   * Returns the first of these programs that is on {@code PATH}, or else in the {@code bin} folder
   * of the fetched tools. Those are in {@code REDLOCK_TOOLS}, or in {@code .tools} under the folder
   * that the system property {@code redlock.root} names.
   */
  public static Optional<Path> find(String... names) {
    return Stream.concat(
            Arrays.stream(names).map(Programs::onPath),
            Arrays.stream(names).map(name -> fetched("bin/" + name).flatMap(Programs::executable)))
        .flatMap(Optional::stream)
        .findFirst();
  }

  /** The library that shifts a process's wall clock, for {@code LD_PRELOAD}. */
  public static Path libfaketime() {
    Optional<Path> chosen = variable("LIBFAKETIME").map(Path::of);
    if (chosen.isPresent() && !Files.isRegularFile(chosen.get())) {
      throw new IllegalStateException("LIBFAKETIME is not a file: " + chosen.get());
    }
    Stream<Path> roots =
        Stream.concat(Stream.of(Path.of("/")), fetched("pkg/libfaketime").stream());
    return chosen
        .or(() -> roots.flatMap(Programs::libfaketimeUnder).findFirst())
        .orElseThrow(() ->
            new IllegalStateException(
                "Shifting a clock needs Linux and libfaketime. Install it (sudo apt-get install"
                    + " libfaketime), or set LIBFAKETIME to the path of libfaketime.so.1."))
        .toAbsolutePath();
  }

  private static Stream<Path> libfaketimeUnder(Path root) {
    return Stream.of(
            "usr/lib/x86_64-linux-gnu",
            "usr/lib/aarch64-linux-gnu",
            "usr/lib64",
            "usr/lib",
            "usr/local/lib",
            "lib")
        .map(folder -> root.resolve(folder).resolve("faketime/libfaketime.so.1"))
        .filter(Files::isRegularFile);
  }

  static Optional<Path> onPath(String name) {
    return variable("PATH").stream()
        .flatMap(path -> Arrays.stream(path.split(File.pathSeparator, -1)))
        .filter(folder -> !folder.isEmpty())
        .flatMap(folder -> executable(Path.of(folder, name)).stream())
        .findFirst();
  }

  private static Optional<Path> fetched(String file) {
    return variable("REDLOCK_TOOLS")
        .map(Path::of)
        .or(() ->
            Optional.ofNullable(System.getProperty(ROOT_PROPERTY)).map(r -> Path.of(r, ".tools")))
        .map(tools -> tools.resolve(file));
  }

  private static Optional<Path> executable(Path file) {
    return Optional.of(file.toAbsolutePath())
        .filter(Files::isRegularFile)
        .filter(Files::isExecutable);
  }

  private static Optional<String> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).map(String::strip).filter(v -> !v.isEmpty());
  }
}
