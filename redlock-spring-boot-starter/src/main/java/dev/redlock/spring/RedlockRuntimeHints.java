package dev.redlock.spring;

import dev.redlock.JavaLock;
import dev.redlock.NodeStatus;
import java.util.Arrays;
import java.util.concurrent.locks.Lock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;

/** Tells a native image what the starter reaches by reflection or through a proxy. */
final class RedlockRuntimeHints implements RuntimeHintsRegistrar {

  @Override
  public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
    // The health indicator's details become JSON.
    new BindingReflectionHintsRegistrar()
        .registerReflectionHints(hints.reflection(), NodeStatus.class);
    Boot3HealthIndicator.registerHints(hints, loader);

    Stream.concat(
            Stream.of(JavaLock.class, Lock.class),
            RedisServiceConnection.type(loader).stream()
                .flatMap(type -> Stream.concat(Stream.of(type), Arrays.stream(type.getClasses()))))
        .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
        .forEach(method -> hints.reflection().registerMethod(method, ExecutableMode.INVOKE));

    AsyncCall.OPTIONAL_CLASSES.forEach(
        name -> hints.reflection().registerTypeIfPresent(loader, name));

    // RedlockRegistry's locks on Spring Integration 7.
    String lockWithTtl = "org.springframework.integration.support.locks.DistributedLock";
    hints.reflection().registerTypeIfPresent(loader, lockWithTtl);
    hints
        .proxies()
        .registerJdkProxy(TypeReference.of(lockWithTtl), TypeReference.of(JavaLock.class));
  }
}
