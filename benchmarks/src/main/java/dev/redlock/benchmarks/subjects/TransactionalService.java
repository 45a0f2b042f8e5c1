package dev.redlock.benchmarks.subjects;

import dev.redlock.Redlock;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.WithLock;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.transaction.annotation.Transactional;

/** A Spring Boot application on its defaults, with one method that is locked and so fenced. */
@EnableAutoConfiguration
public class TransactionalService {

  static TransactionalService on(Redlock redlock, String database) {
    return new SpringApplicationBuilder(TransactionalService.class)
        .web(WebApplicationType.NONE)
        .bannerMode(Banner.Mode.OFF)
        .properties("spring.datasource.url=" + database)
        .initializers(context -> context.getBeanFactory().registerSingleton("redlock", redlock))
        .run()
        .getBean(TransactionalService.class);
  }

  @WithLock(name = "fenced", key = "#name", waitTime = "10m")
  @Transactional
  public void run(String name, Section section) {
    section.run(CurrentLease.get().token());
  }
}
