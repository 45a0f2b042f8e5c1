package dev.redlock.spring.warehouse;

import dev.redlock.Redlock;
import dev.redlock.jdbc.JobLedger;
import dev.redlock.spring.SpringTransactions;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.session.SqlSessionFactory;
import org.mybatis.spring.SqlSessionFactoryBean;
import org.mybatis.spring.SqlSessionTemplate;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** A web application on Boot's defaults, with JPA and MyBatis. */
@EnableAutoConfiguration
@Import({Locked.class, Counter.class, Requests.class})
public class WarehouseApplication {

  public interface Mapper {
    @Select("SELECT units FROM product WHERE id = #{id}")
    int units(String id);
  }

  @Bean
  JobLedger deliveries(Redlock redlock, SpringTransactions transactions) {
    return JobLedger.builder("deliveries", redlock, transactions).build();
  }

  @Bean
  Mapper mapper(DataSource dataSource) throws Exception {
    SqlSessionFactoryBean builder = new SqlSessionFactoryBean();
    builder.setDataSource(dataSource);
    SqlSessionFactory sessions = builder.getObject();
    sessions.getConfiguration().addMapper(Mapper.class);
    return new SqlSessionTemplate(sessions).getMapper(Mapper.class);
  }
}
