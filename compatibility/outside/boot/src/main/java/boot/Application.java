package boot;

import dev.redlock.Redlock;
import dev.redlock.RedlockException;
import dev.redlock.spring.CurrentLease;
import dev.redlock.spring.WithLock;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

@SpringBootApplication
public class Application implements CommandLineRunner {

  public static void main(String[] arguments) throws Exception {
    Redlock client;
    try (ConfigurableApplicationContext context =
        SpringApplication.run(Application.class, arguments)) {
      client = context.getBean(Redlock.class);
      System.out.println("nodes " + client.nodes().size());

      // The class loader of the common pool's threads cannot see into an executable jar.
      FutureTask<String> name =
          new FutureTask<>(() -> context.getBean(Application.class).lockName(" tea "));
      ForkJoinPool.commonPool().execute(name);
      if (!name.get().equals("stock:tea")) {
        throw new IllegalStateException("The key gave the lock " + name.get());
      }
    }
    try {
      client.lock("late").tryAcquire();
    } catch (RedlockException closed) {
      return;
    }
    throw new IllegalStateException("The context did not close its client");
  }

  public static String normal(String sku) {
    return sku.strip();
  }

  @WithLock(name = "stock", key = "T(boot.Application).normal(#p0)")
  public String lockName(String sku) {
    return CurrentLease.get().names().get(0);
  }

  @Override
  @WithLock(name = "outside")
  public void run(String... arguments) {
    System.out.println("token " + CurrentLease.get().token());
  }
}
