package dev.redlock.cli.process;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Catches the signals that are meant for the command, and passes each on once.
 *
 * <p>Ctrl-C goes to the whole process group, so the command has it already, and many programs take
 * a second one as "skip the clean-up". Java cannot see who sent a signal. So a witness sits in the
 * group: a {@code cat}, which dies only if the signal went to the whole group.
 */
final class Signals implements AutoCloseable {
  /** The JVM also uses USR2, but only for profilers. */
  private static final List<String> CAUGHT = List.of("HUP", "INT", "TERM", "USR1", "USR2");

  /** One signal that arrived. */
  record Caught(String name, int number) {
    boolean asksToEnd() {
      return !name.startsWith("USR");
    }
  }

  private final Queue<Caught> caught = new ConcurrentLinkedQueue<>();
  private final Thread thread = Thread.currentThread();
  private Process witness = startWitness();

  /** Interrupts the calling thread at each signal. One that the caller ignores stays ignored. */
  Signals() throws IOException {
    QuitSignal.onEach(() -> announce(new Caught("QUIT", QuitSignal.NUMBER)));
    try {
      for (String name : CAUGHT) {
        install(name);
      }
    } catch (ReflectiveOperationException e) {
      throw new IOException("this Java lacks the module jdk.unsupported, which catches signals", e);
    }
  }

  /** By reflection, as javac has a warning for sun.misc.Signal that nothing suppresses. */
  private void install(String name) throws ReflectiveOperationException {
    Class<?> signalType = Class.forName("sun.misc.Signal");
    Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
    Object signal = signalType.getConstructor(String.class).newInstance(name);
    Caught event = new Caught(name, (int) signalType.getMethod("getNumber").invoke(signal));
    Object handler =
        Proxy.newProxyInstance(
            Signals.class.getClassLoader(),
            new Class<?>[] {handlerType},
            (proxy, method, arguments) -> {
              announce(event);
              return null;
            });
    signalType.getMethod("handle", signalType, handlerType).invoke(null, signal, handler);
  }

  private void announce(Caught signal) {
    if (!CallerSignals.isIgnoredOrBlocked(signal.number())) {
      caught.add(signal);
      thread.interrupt();
    }
  }

  @Nullable Caught poll() {
    return caught.poll();
  }

  void forward(Caught signal, Process command) throws IOException {
    boolean hasIt =
        wentToTheGroup() && ProcStat.inSameGroup(command.pid(), ProcessHandle.current().pid());
    if (!hasIt && command.isAlive()) {
      new ProcessBuilder("/bin/sh", "-c", "kill -s " + signal.name() + " " + command.pid())
          .redirectError(Redirect.DISCARD)
          .start()
          .onExit()
          .join();
    }
  }

  private boolean wentToTheGroup() throws IOException {
    if (witnessEchoes()) {
      return false;
    }
    witness = startWitness();
    return true;
  }

  private boolean witnessEchoes() {
    try {
      witness.getOutputStream().write('?');
      witness.getOutputStream().flush();
      return witness.getInputStream().read() == '?';
    } catch (IOException dead) {
      return false;
    }
  }

  private static Process startWitness() throws IOException {
    return new ProcessBuilder(CallerSignals.shell("ulimit -c 0; trap '' TSTP; exec cat")).start();
  }

  @Override
  public void close() {
    Pipes.hangUp(witness);
  }
}
