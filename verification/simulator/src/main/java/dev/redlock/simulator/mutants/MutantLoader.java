package dev.redlock.simulator.mutants;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Loads the core and the simulator afresh, with a mutant's files in front of the originals. The Lua
 * interpreter is shared, so the JVM has to compile it only once for all mutants.
 */
final class MutantLoader extends URLClassLoader {

  MutantLoader(Path mutatedFiles) throws MalformedURLException {
    super(classPath(mutatedFiles), MutantLoader.class.getClassLoader());
  }

  private static URL[] classPath(Path first) throws MalformedURLException {
    List<URL> urls = new ArrayList<>(List.of(first.toUri().toURL()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return urls.toArray(new URL[0]);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith("dev.redlock.") || name.startsWith("dev.redlock.testkit.")) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }

  @Override
  public URL getResource(String name) {
    return name.endsWith(".lua") ? findResource(name) : super.getResource(name);
  }
}
