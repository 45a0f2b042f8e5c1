package boot;

import dev.redlock.Redlock;
import dev.redlock.RedlockException;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.WithLock;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

@SpringBootApplication
public class Application implements CommandLineRunner {

  public static void main(String[] arguments) {
    Redlock client;
    try (ConfigurableApplicationContext context =
        SpringApplication.run(Application.class, arguments)) {
      client = context.getBean(Redlock.class);
      System.out.println("nodes " + client.nodes().size());
    }
    try {
      client.lock("late").tryAcquire();
    } catch (RedlockException closed) {
      return;
    }
    throw new IllegalStateException("The context did not close its client");
  }

  @Override
  @WithLock(name = "outside")
  public void run(String... arguments) {
    System.out.println("token " + CurrentLease.get().token());
  }
}
