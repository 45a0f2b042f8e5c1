package dev.redlock.internal.transport;

import dev.redlock.internal.script.Keys;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Lists the names under the prefix on one node, without blocking it. */
public final class LockNames {

  private LockNames() {}

  /** Scans on a connection of its own. */
  public static Set<String> scan(Connector connector) throws NodeException {
    Keys keys = connector.keys();
    Set<String> names = new HashSet<>();
    try (Session session = connector.open()) {
      String cursor = "0";
      do {
        List<?> page =
            (List<?>)
                session.call(
                    "SCAN", cursor, "MATCH", keys.pattern(), "COUNT", 1000, "TYPE", "string");
        cursor = Session.text(page.get(0));
        for (Object key : (List<?>) page.get(1)) {
          String name = keys.nameOf((byte[]) key);
          if (name != null) {
            names.add(name);
          }
        }
      } while (!cursor.equals("0"));
      scanRecords(session, keys, names);
    }
    return names;
  }

  /** Adds the names whose keys were evicted. A user who may not run HSCAN sees only the keys. */
  private static void scanRecords(Session session, Keys keys, Set<String> names)
      throws NodeException {
    String cursor = "0";
    while (session.ask("HSCAN", keys.state(), cursor, "MATCH", Keys.recordPattern(), "COUNT", 1000)
        instanceof List<?> page) {
      List<?> fieldsAndValues = (List<?>) page.get(1);
      for (int i = 0; i < fieldsAndValues.size(); i += 2) {
        String name = keys.nameOfRecord((byte[]) fieldsAndValues.get(i));
        if (name != null) {
          names.add(name);
        }
      }
      cursor = Session.text(page.get(0));
      if (cursor.equals("0")) {
        return;
      }
    }
  }
}
