package dev.redlock.spring;

import dev.redlock.DistributedLock;
import dev.redlock.Redlock;
import dev.redlock.spring.WithLock.Kind;
import dev.redlock.spring.WithLock.OnBusy;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.expression.ExpressionException;
import org.springframework.util.StringUtils;

/** One method's {@link WithLock}, parsed and checked. Immutable. */
final class LockedMethod {
  /** Longer than the default lease, so that a caller outwaits a crashed holder. */
  private static final Duration DEFAULT_WAIT = Duration.ofSeconds(30);

  /** Long enough for a reconnect, and short enough that requests do not pile up in an outage. */
  private static final Duration LONGEST_OUTAGE = Duration.ofSeconds(3);

  private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{.*?}+");

  /** The marks of SpEL, MessageFormat, String.format, JPQL, shell and path templates. */
  private static final Pattern TEMPLATE =
      Pattern.compile(
          "[{}]|[#$]\\s*[\\p{L}_(\\[]|\\$\\d|%(\\d+\\$)?\\d*[sd]|<\\w+>|\\?\\d|\\bT\\(|'\\s*\\+|\\+\\s*'"
              + "|^\\s*['#]|@\\w+\\.\\w+\\(|^\\s*@");

  private final Method method;
  private final WithLock annotation;
  private final ConfigurableBeanFactory beans;
  private final String name;
  private final LockKey key;
  private final ResultKind resultKind;
  private final Duration waitTime;
  private final @Nullable Duration holdAtMost;
  private final @Nullable Duration holdAtLeast;
  private final @Nullable Duration holdFor;
  private final @Nullable Fallback fallback;
  private final Fencing fencing;

  LockedMethod(
      Method method,
      Class<?> beanType,
      MergedAnnotation<WithLock> found,
      ConfigurableBeanFactory beans,
      boolean fencedByDefault) {
    this.method = method;
    this.annotation = found.synthesize();
    this.beans = beans;
    try {
      UnreachableMethods.check(method, beanType);
      Method declaring = (Method) Objects.requireNonNull(found.getSource());
      require(
          MergedAnnotations.from(declaring).stream(WithLock.class).count() == 1,
          "the method has the annotation more than once, and only one lock would be taken");
      name = resolve(annotation.name());
      key = new LockKey(annotation, declaring, beans);
      resultKind = ResultKind.of(method, beanType);
      waitTime =
          Objects.requireNonNullElse(
              time("waitTime", annotation.waitTime()), skips() ? Duration.ZERO : DEFAULT_WAIT);
      holdAtMost = time("holdAtMost", annotation.holdAtMost());
      holdAtLeast = time("holdAtLeast", annotation.holdAtLeast());
      holdFor = time("holdFor", annotation.holdFor());
      fallback =
          annotation.fallback().isBlank()
              ? null
              : new Fallback(annotation.fallback().strip(), method, beanType);
      fencing = Fencing.of(method, beanType, found, beans, fencedByDefault, resultKind);
      check();
    } catch (IllegalArgumentException | ExpressionException e) {
      throw mistake(e);
    }
  }

  private void check() {
    require(!name.isBlank(), "the name is blank");
    // A property's value is the user's own text, unless it is plainly an expression.
    require(
        !TEMPLATE.matcher(PLACEHOLDER.matcher(annotation.name()).replaceAll("-")).find()
            && !(name.startsWith("#") || name.contains("#{") || name.contains("{#")),
        "the name is plain text, so all callers would share the one lock '%s'; put expressions in the key"
            .formatted(name));
    require(
        annotation.kind() == Kind.SEMAPHORE ? annotation.permits() > 0 : annotation.permits() == 0,
        "kind = SEMAPHORE needs a positive number of permits, and other kinds take none");
    require(annotation.kind() != Kind.MULTI || annotation.key().length > 0, "MULTI needs a key");
    require(holdFor == null || holdAtMost == null, "holdFor is a limit too; remove holdAtMost");
    require(
        holdAtLeast == null || holdAtMost == null || holdAtLeast.compareTo(holdAtMost) <= 0,
        "holdAtLeast is longer than holdAtMost");
    Class<?> type = method.getReturnType();
    require(
        !skips() || fallback != null || type == void.class || !type.isPrimitive(),
        "a skipped call has no " + type + " to return; name a fallback, or return an Optional");
  }

  /** Lets the client refuse a name or a limit now, and not at the first call. It does no I/O. */
  void checkLimits(Redlock redlock) {
    try {
      var _ = lock(redlock, List.of(name));
    } catch (IllegalArgumentException e) {
      throw mistake(e);
    }
  }

  IllegalStateException mistake(RuntimeException cause) {
    return new IllegalStateException(this + ": " + cause.getMessage(), cause);
  }

  static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }

  private String resolve(String text) {
    String resolved = Objects.requireNonNullElse(beans.resolveEmbeddedValue(text), "");
    require(!resolved.contains("${"), "no property resolves " + resolved);
    return resolved;
  }

  private @Nullable Duration time(String attribute, String text) {
    String value = StringUtils.trimAllWhitespace(resolve(text));
    if (value.isEmpty()) {
      return null;
    }
    Duration time = DurationStyle.detectAndParse(value);
    require(
        time.isZero() || !Character.isDigit(value.charAt(value.length() - 1)),
        "%1$s needs a unit, as in %2$ss or %2$sms".formatted(attribute, value));
    require(!time.isNegative(), attribute + " is negative");
    return time;
  }

  /** The names that a call with these arguments locks. */
  List<String> names(@Nullable Object[] arguments) {
    List<String> parts;
    try {
      parts = key.parts(arguments);
    } catch (IllegalArgumentException | ExpressionException e) {
      throw new IllegalArgumentException(this + ": " + e.getMessage(), e);
    }
    if (annotation.kind() == Kind.MULTI) {
      return parts.stream().map(part -> name + ":" + part).toList();
    }
    return List.of(parts.isEmpty() ? name : name + ":" + String.join(":", parts));
  }

  DistributedLock lock(Redlock redlock, List<String> names) {
    String first = names.getFirst();
    DistributedLock lock =
        switch (annotation.kind()) {
          case MUTEX -> redlock.lock(first);
          case FAIR -> redlock.fairLock(first);
          case READ -> redlock.readWriteLock(first).readLock();
          case WRITE -> redlock.readWriteLock(first).writeLock();
          case SEMAPHORE -> redlock.semaphore(first, annotation.permits());
          case MULTI -> redlock.multiLock(names);
        };
    lock = lock.failAfterOutage(LONGEST_OUTAGE);
    lock = holdFor == null ? lock : lock.holdFor(holdFor);
    lock = holdAtMost == null ? lock : lock.holdAtMost(holdAtMost);
    return holdAtLeast == null || holdAtLeast.isZero() ? lock : lock.holdAtLeast(holdAtLeast);
  }

  Duration waitTime() {
    return waitTime;
  }

  ResultKind resultKind() {
    return resultKind;
  }

  Method method() {
    return method;
  }

  Fencing fencing() {
    return fencing;
  }

  boolean freshReads() {
    return annotation.freshReads();
  }

  @Nullable Fallback fallback() {
    return fallback;
  }

  boolean skips() {
    return annotation.onBusy() == OnBusy.SKIP;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The proxy returns it to the caller.
  @Nullable Object skippedResult() {
    Class<?> type = method.getReturnType();
    if (type != Object.class && type.isAssignableFrom(CompletableFuture.class)) {
      return CompletableFuture.completedFuture(null);
    }
    return type == Optional.class ? Optional.empty() : null;
  }

  @Override
  public String toString() {
    return "@WithLock on " + method.getDeclaringClass().getName() + "." + method.getName();
  }
}
