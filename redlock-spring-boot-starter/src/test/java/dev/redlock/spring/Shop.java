package dev.redlock.spring;

import dev.redlock.spring.shop.ShopApplication;
import dev.redlock.testkit.Links;
import dev.redlock.testkit.RedisNodes;
import dev.redlock.testkit.SqlServer;
import java.util.stream.Collectors;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** One whole application on PostgreSQL, for all tests that need one. */
final class Shop {
  static final String PASSWORD = "hunter2";

  /** The application's own Redis server, which has nothing to do with locks. */
  static final RedisNodes CACHE = RedisNodes.builder(1).untouched().start();

  static final Links LINKS = Fixture.NODES.newLinks();
  static final ConfigurableApplicationContext CONTEXT = start();

  private Shop() {}

  static <T> T bean(Class<T> type) {
    return CONTEXT.getBean(type);
  }

  private static ConfigurableApplicationContext start() {
    Fixture.NODES.forEach(
        node -> node.call("ACL", "SETUSER", "shop", "on", ">" + PASSWORD, "~*", "&*", "+@all"));
    String nodes =
        LINKS.uris().stream()
            .map(uri -> uri.replace("://", "://shop:" + PASSWORD + "@"))
            .collect(Collectors.joining(","));
    SpringApplication application = new SpringApplication(ShopApplication.class);
    application.setRegisterShutdownHook(false);
    return application.run(
        "--servers=" + nodes,
        "--redlock.nodes=${servers}",
        "--redlock.password=" + PASSWORD + "-unused",
        "--redlock.max-lease-time=" + Fixture.LEASE,
        "--spring.main.banner-mode=off",
        "--spring.datasource.url=" + SqlServer.postgres().jdbcUrl(),
        "--spring.sql.init.mode=always",
        "--spring.sql.init.schema-locations=classpath:dev/redlock/jdbc/schema-postgresql.sql",
        "--spring.jpa.hibernate.ddl-auto=update",
        "--spring.data.redis.url=" + CACHE.node(0).uri(),
        "--spring.data.redis.client-type=jedis",
        "--spring.jmx.enabled=true",
        "--management.endpoints.jmx.exposure.include=*",
        "--management.endpoint.env.show-values=always",
        "--management.endpoint.configprops.show-values=always");
  }
}
