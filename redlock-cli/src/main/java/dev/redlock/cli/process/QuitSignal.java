package dev.redlock.cli.process;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/**
 * Notices QUIT, for which the JVM accepts no handler. With {@code -XX:+PrintClassHistogram}, which
 * the start script sets, the JVM answers QUIT with a garbage collection that has a cause of its
 * own.
 */
final class QuitSignal {
  static final int NUMBER = 3;

  private static final String CAUSE = "Heap Inspection Initiated GC";

  private QuitSignal() {}

  static void onEach(Runnable action) {
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      ((NotificationEmitter) collector)
          .addNotificationListener(
              (notification, _) -> {
                if (CAUSE.equals(((CompositeData) notification.getUserData()).get("gcCause"))) {
                  action.run();
                }
              },
              null,
              null);
    }
  }
}
