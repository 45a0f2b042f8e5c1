package dev.redlock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real database server with an empty database, on a free loopback port. It is set for speed, not
 * for durability. No process or file outlives this JVM. Bring your own JDBC driver.
 *
 * <pre>{@code
 * try (SqlServer postgres = SqlServer.postgres();
 *     Connection connection = DriverManager.getConnection(postgres.jdbcUrl())) { ... }
 * }</pre>
 */
public final class SqlServer implements AutoCloseable {
  private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

  /** PostgreSQL refuses to run as root, and no test server should. */
  private static final String NOBODY = "65534";

  private final ReservedPort port = ReservedPort.reserve();
  private final TempFolder folder = TempFolder.create();
  private final Thread shutdownHook = new Thread(this::stop);
  private volatile @Nullable ChildProcess process;
  private String jdbcUrl = "";

  private SqlServer() {}

  /** Starts PostgreSQL, from where {@link Programs#find} or Debian has {@code initdb}. */
  public static SqlServer postgres() {
    return start(SqlServer::startPostgres);
  }

  /** Starts {@code mariadbd}. It asks for no password. */
  public static SqlServer mariadb() {
    Path program =
        Programs.find("mariadbd")
            .or(() -> Optional.of(Path.of("/usr/sbin/mariadbd")).filter(Files::isExecutable))
            .orElseThrow(() -> missing("mariadbd", "mariadb-server-core"));
    return start(server -> server.startMysqlFamily("mariadb", program));
  }

  /** Starts this {@code mysqld} of MySQL 8 or later. It asks for no password. */
  public static SqlServer mysql(Path mysqld) {
    return start(server -> server.startMysqlFamily("mysql", mysqld));
  }

  /** Returns the URL of the database, with the credentials of a user who may do anything. */
  public String jdbcUrl() {
    return jdbcUrl;
  }

  /** Returns all that the server has logged. */
  public String log() {
    return new String(Io.get(() -> Files.readAllBytes(file("log"))), UTF_8);
  }

  /** Stops the server and removes its files. */
  @Override
  public void close() {
    stop();
    folder.close();
    port.close();
    try {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IllegalStateException shuttingDown) {
      // The hook finds nothing left to stop.
    }
  }

  private static SqlServer start(Consumer<SqlServer> steps) {
    SqlServer server = new SqlServer();
    try {
      if (ROOT) {
        Io.run(() -> Files.setAttribute(server.folder.path(), "unix:uid", Integer.valueOf(NOBODY)));
      }
      steps.accept(server);
      return server;
    } catch (RuntimeException e) {
      server.close();
      throw e;
    }
  }

  private void startPostgres() {
    Path found =
        Programs.find("initdb")
            .or(SqlServer::debianInitdb)
            .orElseThrow(() -> missing("initdb", "postgresql"));
    Path initdb = reachable(Io.get(found::toRealPath), "postgresql");
    String password = UUID.randomUUID().toString();
    require(asServer("/bin/sh", "-c", "echo \"$0\" >password", password));
    require(
        asServer(
            initdb.toString(),
            "--pgdata=data",
            "--username=test",
            "--pwfile=password",
            "--auth=password",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync"));
    Runtime.getRuntime().addShutdownHook(shutdownHook);
    serve(
        "ready to accept connections",
        asServer(
            initdb.resolveSibling("postgres").toString(),
            "-D",
            "data",
            "-p",
            "" + port.number(),
            "--listen_addresses=" + Io.LOOPBACK,
            "--unix_socket_directories=",
            "--fsync=off",
            "--jit=off",
            "--dynamic_shared_memory_type=mmap"));
    jdbcUrl = url("postgresql", "postgres?user=test&password=" + password);
  }

  private void startMysqlFamily(String product, Path program) {
    List<String> command =
        asServer(
            reachable(program.toAbsolutePath(), product).toString(),
            "--no-defaults",
            "--datadir=" + file("data"),
            "--socket=" + file("socket"),
            "--tmpdir=" + folder.path(),
            "--bind-address=" + Io.LOOPBACK,
            "--port=" + port.number(),
            "--skip-log-bin",
            "--secure-file-priv=" + folder.path(),
            "--innodb-flush-log-at-trx-commit=0",
            "--performance-schema=OFF",
            "--loose-mysqlx=OFF");
    require(asServer("/bin/sh", "-c", "mkdir data && echo 'CREATE DATABASE test;' >init.sql"));
    if (product.equals("mysql")) {
      require(Stream.concat(command.stream(), Stream.of("--initialize-insecure")).toList());
    } else {
      // Without accounts it needs no system tables, nor the package that installs them.
      command.addAll(List.of("--skip-grant-tables", "--innodb-log-file-size=16M"));
    }
    command.add("--init-file=" + file("init.sql"));
    serve("ready for connections", command);
    // The server has no certificate that a driver trusts, and MariaDB's driver demands one from
    // version 4 on. Its driver and MySQL's both know this spelling.
    jdbcUrl = url(product, "test?user=root&sslMode=DISABLED");
  }

  /** Fetched tools may lie in root's home, which the server's user cannot enter. */
  private Path reachable(Path program, String packageName) {
    Path unpacked = program.resolveSibling("../pkg/" + packageName);
    if (Files.notExists(unpacked) || succeeds(asServer("test", "-x", program.toString()))) {
      return program;
    }
    Io.run(() -> Files.createDirectory(file("pkg")));
    require(List.of("cp", "-RH", unpacked.toString(), "pkg"));
    require(List.of("cp", "-R", program.resolveSibling(".").toString(), "bin"));
    require(List.of("chmod", "-R", "a+rX", "pkg", "bin"));
    return file("bin").resolve(program.getFileName());
  }

  private static Optional<Path> debianInitdb() {
    return Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
        .flatMap(Arrays::stream)
        .map(version -> version.toPath().resolve("bin/initdb"))
        .filter(Files::isExecutable)
        .max(Comparator.naturalOrder());
  }

  private static List<String> asServer(String... command) {
    List<String> result = new ArrayList<>();
    if (ROOT) {
      result.addAll(List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    result.addAll(List.of(command));
    return result;
  }

  private void serve(String readyLine, List<String> command) {
    ChildProcess server = launch(command);
    process = server;
    Io.await(() -> !server.isAlive() || log().contains(readyLine), () -> failure(command));
    if (!server.isAlive()) {
      throw new IllegalStateException(failure(command));
    }
  }

  private void require(List<String> command) {
    if (!succeeds(command)) {
      throw new IllegalStateException(failure(command));
    }
  }

  private boolean succeeds(List<String> command) {
    try (ChildProcess step = launch(command)) {
      Io.await(() -> !step.isAlive(), () -> failure(command));
      return step.process().exitValue() == 0;
    }
  }

  private ChildProcess launch(List<String> command) {
    return ChildProcess.start(
        new ProcessBuilder(command)
            .directory(folder.path().toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(file("log").toFile())));
  }

  /** A killed PostgreSQL leaves a shared memory segment behind, so it is asked to quit. */
  private void stop() {
    ChildProcess server = process;
    if (server == null) {
      return;
    }
    if (jdbcUrl.startsWith("jdbc:postgresql")) {
      server.signal("INT");
      Io.await(() -> !server.isAlive(), () -> "PostgreSQL does not stop:\n" + log());
    }
    server.kill();
  }

  private String url(String scheme, String rest) {
    return "jdbc:%s://%s:%s/%s".formatted(scheme, Io.LOOPBACK, port.number(), rest);
  }

  private String failure(List<String> command) {
    return "This did not work: " + String.join(" ", command) + "\n" + log();
  }

  private static IllegalStateException missing(String program, String debianPackage) {
    return new IllegalStateException(
        "Found no %s. Install it (sudo apt-get install %s), or put it on PATH."
            .formatted(program, debianPackage));
  }

  private Path file(String name) {
    return folder.path().resolve(name);
  }
}
