package dev.redlock.kinds;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.redlock.Redlock;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.spi.ToolProvider;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** The core of release 0.1.0, built from its commit and run in a class loader of its own. */
final class Release010 {
  private static final String COMMIT = "fd158c8";

  private final ClassLoader loader;

  Release010(Path folder) throws IOException, InterruptedException {
    List<String> javac = new ArrayList<>(List.of("-proc:none", "-nowarn", "-d", folder.toString()));
    Process git =
        new ProcessBuilder("git", "archive", "--format=zip", COMMIT + ":redlock-core/src/main")
            .directory(new File(System.getProperty("redlock.root")))
            .start();
    try (ZipInputStream zip = new ZipInputStream(git.getInputStream(), UTF_8)) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = folder.resolve(entry.getName().replaceFirst("^(java|resources)/", ""));
        if (!entry.isDirectory() && !file.endsWith("module-info.java")) {
          Files.createDirectories(file.getParent());
          Files.copy(zip, file);
          javac.addAll(file.toString().endsWith(".java") ? List.of(file.toString()) : List.of());
        }
      }
    }
    assumeTrue(git.waitFor() == 0, "NOT RUN: this checkout lacks the commit " + COMMIT);

    List<URL> classPath = new ArrayList<>(List.of(folder.toUri().toURL()));
    List<String> libraries = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (entry.endsWith(".jar")
          && !Path.of(entry).getFileName().toString().startsWith("redlock")) {
        libraries.add(entry);
        classPath.add(Path.of(entry).toUri().toURL());
      }
    }
    javac.addAll(List.of("-cp", String.join(File.pathSeparator, libraries)));
    assertThat(
            ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(System.out, System.err, javac.toArray(String[]::new)))
        .isZero();
    loader =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  /** A client of that release behind today's interfaces, for locks, leases and revocation. */
  Redlock connect(List<String> uris, Duration lease) throws ReflectiveOperationException {
    Object builder = loader.loadClass(Redlock.class.getName()).getMethod("builder").invoke(null);
    builder.getClass().getMethod("nodes", List.class).invoke(builder, uris);
    builder.getClass().getMethod("maxLeaseTime", Duration.class).invoke(builder, lease);
    return (Redlock) adapt(builder.getClass().getMethod("build").invoke(builder), Redlock.class);
  }

  private Object adapt(Object old, Class<?> type) {
    return Proxy.newProxyInstance(
        type.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) -> {
          Method twin =
              loader
                  .loadClass(method.getDeclaringClass().getName())
                  .getMethod(method.getName(), method.getParameterTypes());
          try {
            return convert(twin.invoke(old, arguments));
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        });
  }

  private Object convert(Object result) {
    if (result instanceof Optional<?> optional) {
      return optional.map(this::convert);
    }
    if (result == null || !loader.equals(result.getClass().getClassLoader())) {
      return result;
    }
    try {
      return adapt(result, Class.forName(result.getClass().getInterfaces()[0].getName()));
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }
}
