package dev.redlock.spring;

import com.github.benmanes.caffeine.jcache.spi.CaffeineCachingProvider;
import dev.redlock.Redlock;
import dev.redlock.spring.warehouse.Locked;
import dev.redlock.spring.warehouse.Product;
import dev.redlock.spring.warehouse.Products;
import dev.redlock.spring.warehouse.Requests;
import dev.redlock.spring.warehouse.WarehouseApplication;
import dev.redlock.testkit.SqlServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** One web application on each database. Each starts at its first use, and ends with the JVM. */
@SuppressWarnings("ImmutableEnumChecker") // Starting an application for each class would be slow.
enum Warehouse {
  H2(() -> "jdbc:h2:mem:warehouse"),
  POSTGRESQL(() -> SqlServer.postgres().jdbcUrl()),
  MARIADB(() -> SqlServer.mariadb().jdbcUrl());

  private final Supplier<String> url;
  private ConfigurableApplicationContext context;

  Warehouse(Supplier<String> url) {
    this.url = url;
  }

  synchronized ConfigurableApplicationContext context() {
    if (context == null) {
      SpringApplication application = new SpringApplication(WarehouseApplication.class);
      application.setRegisterShutdownHook(false);
      context =
          application.run(
              "--redlock.nodes=" + String.join(",", Fixture.NODES.uris()),
              "--redlock.max-lease-time=" + Fixture.LEASE,
              "--redlock.jdbc.initialize-schema=" + (this == H2 ? "embedded" : "always"),
              "--spring.main.web-application-type=servlet",
              "--spring.main.banner-mode=off",
              "--server.address=127.0.0.1",
              "--server.port=0",
              "--spring.datasource.url=" + url.get(),
              "--spring.jpa.hibernate.ddl-auto=update",
              "--spring.jpa.properties.hibernate.cache.region.factory_class=jcache",
              "--spring.jpa.properties.hibernate.javax.cache.provider="
                  + CaffeineCachingProvider.class.getName(),
              "--spring.jpa.properties.hibernate.javax.cache.missing_cache_strategy=create");
      Fixture.awaitVoting(context.getBean(Redlock.class));
    }
    return context;
  }

  <T> T bean(Class<T> type) {
    return context().getBean(type);
  }

  Locked locked() {
    return bean(Locked.class);
  }

  JdbcTemplate jdbc() {
    return bean(JdbcTemplate.class);
  }

  String newProduct(int units) {
    Product product = new Product(UUID.randomUUID().toString(), units);
    product.tags.add("red");
    return bean(Products.class).save(product).id;
  }

  Product find(String id) {
    return bean(Products.class).findById(id).orElseThrow();
  }

  int units(String id) {
    return jdbc().queryForObject("SELECT units FROM product WHERE id = ?", Integer.class, id);
  }

  /** Another holder changes the product and commits. */
  void meanwhile(String id, Consumer<Product> change) {
    Supplier<Object> work =
        () -> {
          change.accept(find(id));
          return null;
        };
    Fixture.inBackground(() -> locked().fenced(id, work)).join();
  }

  /** Runs the work in a controller. */
  void inRequest(Callable<?> work) throws Exception {
    FutureTask<?> task = new FutureTask<>(work);
    bean(Requests.class).add(task);
    String port = context().getEnvironment().getProperty("local.server.port");
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/next"))
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.discarding());
    task.get(0, TimeUnit.SECONDS);
  }

  void inTransaction(int isolation, Runnable work) {
    TransactionTemplate transaction =
        new TransactionTemplate(bean(PlatformTransactionManager.class));
    transaction.setIsolationLevel(isolation);
    transaction.executeWithoutResult(_ -> work.run());
  }

  /** At this level, only the caches of JPA and MyBatis can serve old data. */
  void readCommitted(Runnable work) {
    inTransaction(TransactionDefinition.ISOLATION_READ_COMMITTED, work);
  }
}
