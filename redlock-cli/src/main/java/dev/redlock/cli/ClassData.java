package dev.redlock.cli;

import dev.redlock.cli.process.ThisJvm;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Makes the class-data archive that shortens later starts. If the start script finds none, it has
 * the JVM list the classes that it loads, and names the list and the archive in system properties.
 */
final class ClassData {
  static final String LIST_PROPERTY = "redlock.classList";

  private static final @Nullable String ARCHIVE = System.getProperty("redlock.classData");
  private static final @Nullable String LIST = System.getProperty(LIST_PROPERTY);
  private static final long RETRY_AFTER = TimeUnit.MINUTES.toMillis(10);

  /** It is renamed into place, since a JVM that maps half an archive may crash. */
  private static final String SCRIPT =
      """
      nice "$1" -Xshare:dump -XX:+AOTClassLinking -XX:+UseSerialGC \
        -XX:SharedClassListFile="$3.list" -XX:SharedArchiveFile="$3.new$$" -cp "$2" &&
        mv -f "$3.new$$" "$3" && rm -f "$3.list"
      rm -f "$3.new$$"
      find "${3%/*}" -name '[0-9]*.jsa*' -type f -mtime +30 -exec rm -f {} +
      """;

  private ClassData() {}

  /** Called after a complete run, whose list has the classes that matter. It does not wait. */
  static void archiveInBackground() {
    if (ARCHIVE == null || LIST == null) {
      return;
    }
    // The list under its shared name tells other runs that one is making the archive, or has failed
    // lately.
    File claim = new File(ARCHIVE + ".list");
    if (System.currentTimeMillis() - claim.lastModified() < RETRY_AFTER
        || !new File(LIST).renameTo(claim)) {
      return;
    }
    try {
      new ProcessBuilder(
              "/bin/sh",
              "-c",
              "(" + SCRIPT + ") &",
              "redlock",
              ThisJvm.executable(),
              ThisJvm.classPath(),
              ARCHIVE)
          .redirectOutput(Redirect.DISCARD)
          .redirectError(Redirect.DISCARD)
          .start();
    } catch (IOException e) {
      // Later starts are slower, which is no reason to fail a command that has run.
    }
  }

  static void discardList() {
    if (LIST != null) {
      new File(LIST).delete();
    }
  }
}
