package dev.redlock.overload;

import java.time.Duration;

/** Trouble that an application makes for its own client, with the checks of the outcome. */
interface Overload {

  void run(Application application) throws Exception;

  /** Reads the arguments that {@link OverloadJvms} gives to a program. The first is the nodes. */
  static Overload of(String[] args) {
    return switch (args[1]) {
      case "burst" -> new Burst(Integer.parseInt(args[2]));
      case "virtual-threads" ->
          new BusyVirtualThreads(
              Integer.parseInt(args[2]), Duration.parse(args[3]), Duration.parse(args[4]));
      case "full-heap" -> new FullHeap(Integer.parseInt(args[2]), Integer.parseInt(args[3]));
      case "leaders" -> new BlockingLeaders(Integer.parseInt(args[2]));
      case "forgetful-threads" -> new ForgetfulThreads(Integer.parseInt(args[2]));
      case "too-many-calls" -> new TooManyCalls(() -> {});
      default -> throw new IllegalArgumentException("There is no overload named " + args[1]);
    };
  }
}
