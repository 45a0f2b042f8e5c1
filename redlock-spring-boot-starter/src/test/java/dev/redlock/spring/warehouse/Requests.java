package dev.redlock.spring.warehouse;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Runs a test's code as a controller, and so under open-in-view. */
@RestController
public class Requests {
  private final Queue<Runnable> work = new ConcurrentLinkedQueue<>();

  public void add(Runnable next) {
    work.add(next);
  }

  @PostMapping("/next")
  void next() {
    work.remove().run();
  }
}
