/** Redlock for Spring Boot 3.5 and later. */
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Named by manifest.
module dev.redlock.spring {
  requires transitive dev.redlock;
  requires transitive dev.redlock.jdbc;
  requires org.slf4j;
  requires redis.clients.jedis;
  requires spring.aop;
  requires spring.beans;
  requires spring.boot;
  requires spring.boot.autoconfigure;
  requires spring.context;
  requires spring.core;
  requires spring.expression;
  requires transitive spring.tx;
  requires static com.fasterxml.jackson.annotation;
  requires static dev.redlock.micrometer;
  requires static dev.redlock.reactor;
  requires static kotlin.stdlib;
  requires static kotlinx.coroutines.core;
  requires static kotlinx.coroutines.reactor;
  requires static spring.boot.actuator;
  requires static spring.boot.actuator.autoconfigure;
  requires static spring.boot.health;
  requires static spring.boot.sql;
  requires static spring.integration.core;
  requires static spring.jdbc;
  requires static spring.orm;
  requires static jakarta.persistence;
  requires static java.naming;
  requires static org.hibernate.orm.core;
  requires static org.reactivestreams;
  requires static reactor.core;

  exports dev.redlock.spring;

  // Spring makes the auto-configurations and their beans by reflection.
  opens dev.redlock.spring;
}
