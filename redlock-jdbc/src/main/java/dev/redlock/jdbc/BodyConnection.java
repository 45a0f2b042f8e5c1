package dev.redlock.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The connection that a job's body gets. It refuses to end the ledger's transaction. */
final class BodyConnection implements InvocationHandler {
  private final Connection connection;

  private BodyConnection(Connection connection) {
    this.connection = connection;
  }

  static Connection wrap(Connection connection) {
    return (Connection)
        Proxy.newProxyInstance(
            BodyConnection.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            new BodyConnection(connection));
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // A proxy is equal to itself alone.
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    Object first = arguments == null ? null : arguments[0];
    return switch (method.getName()) {
      case "close" -> null;
      case "equals" -> proxy == first;
      case "commit" -> throw refusal(method);
      case "rollback", "setAutoCommit" -> {
        if (first == null || first.equals(true)) {
          throw refusal(method);
        }
        yield forward(method, arguments);
      }
      default -> forward(method, arguments);
    };
  }

  private @Nullable Object forward(Method method, Object @Nullable [] arguments) throws Throwable {
    try {
      return method.invoke(connection, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private static SQLException refusal(Method method) {
    return new SQLException(
        "A job's body must not call "
            + method.getName()
            + "(): the ledger commits its writes with the outcome. Return to commit, or throw to"
            + " roll back");
  }
}
