package dev.redlock.cli;

import java.io.File;
import java.io.IOException;
import java.util.jar.Attributes;
import java.util.jar.JarFile;

/**
 * The entry point. It reports a Java that is too old and a jar that is missing. The JVM would exit
 * with 1 for these, which a script would take for a busy lock.
 *
 * <p>This class alone is compiled for Java 8. Apart from {@link Main}, it may use only the
 * constants of other classes, which the compiler copies.
 */
public final class Start {
  private Start() {}

  /** Runs one command and exits. */
  public static void main(String[] args) {
    try {
      requireLibraries(new File(System.getProperty("java.class.path")));
      Main.main(args);
    } catch (UnsupportedClassVersionError e) {
      fail(
          ExitCode.NO_JAVA,
          "this needs Java 25 or later, but "
              + System.getProperty("java.home")
              + " is Java "
              + System.getProperty("java.version")
              + ". Set JAVA_HOME to a newer one, or unset it and put a newer one on PATH.");
    } catch (IOException | LinkageError e) {
      fail(ExitCode.INTERNAL, "the installation is damaged (" + e + "). Unpack the archive again.");
    }
  }

  /** The JVM skips a missing jar in silence, and the client's threads would meet the gap later. */
  private static void requireLibraries(File jar) throws IOException {
    String libraries;
    try (JarFile file = new JarFile(jar)) {
      libraries = file.getManifest().getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
    }
    for (String name : libraries.split(" ", -1)) {
      File library = new File(jar.getParentFile(), name);
      if (!library.canRead()) {
        fail(
            ExitCode.INTERNAL,
            library.getCanonicalPath() + " is missing or unreadable. Unpack the archive again.");
      }
    }
  }

  private static void fail(int exitCode, String message) {
    System.err.println("redlock: " + message);
    String classList = System.getProperty(ClassData.LIST_PROPERTY);
    if (classList != null) {
      new File(classList).delete();
    }
    System.exit(exitCode);
  }
}
