package dev.redlock.spring;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Tells a native image what the {@link WithLock} methods of a bean need at run time. */
final class WithLockHints implements BeanRegistrationAotProcessor {
  private static final List<String> CALLED_BY_NAME =
      List.of(
          FreshReads.MYBATIS_HOLDER,
          "org.apache.ibatis.session.defaults.DefaultSqlSession",
          "org.hibernate.engine.spi.CollectionEntry",
          "org.springframework.jdbc.datasource.DataSourceTransactionManager",
          "org.springframework.orm.jpa.JpaTransactionManager");

  @Override
  public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
    List<Method> methods = List.of(ReflectionUtils.getAllDeclaredMethods(bean.getBeanClass()));
    List<MergedAnnotation<WithLock>> annotations =
        methods.stream()
            .map(m -> MergedAnnotations.from(m, SearchStrategy.TYPE_HIERARCHY).get(WithLock.class))
            .filter(MergedAnnotation::isPresent)
            .toList();
    if (annotations.isEmpty()) {
      return null;
    }
    return (context, _) -> {
      RuntimeHints hints = context.getRuntimeHints();
      annotations.forEach(annotation -> register(annotation, methods, hints));
      ClassLoader loader = bean.getBeanFactory().getBeanClassLoader();
      for (String type : CALLED_BY_NAME) {
        hints
            .reflection()
            .registerTypeIfPresent(loader, type, MemberCategory.INVOKE_PUBLIC_METHODS);
      }
      for (String kind : List.of("Bag", "List", "Map", "Set")) {
        String wrapper = "org.hibernate.collection.spi.Persistent" + kind;
        if (ClassUtils.isPresent(wrapper, loader)) {
          ReflectionUtils.doWithLocalFields(
              ClassUtils.resolveClassName(wrapper, loader), hints.reflection()::registerField);
        }
      }
      hints
          .reflection()
          .registerTypeIfPresent(
              loader,
              "org.springframework.orm.jpa.AbstractEntityManagerFactoryBean",
              type -> type.withField("entityManagerInitializer"));
    };
  }

  private static void register(
      MergedAnnotation<WithLock> annotation, List<Method> methods, RuntimeHints hints) {
    // WrittenAttributes reads these class files.
    Method source = (Method) Objects.requireNonNull(annotation.getSource());
    Stream.concat(Stream.of(source.getDeclaringClass()), annotation.getMetaTypes().stream())
        .forEach(hints.resources()::registerType);
    methods.stream()
        .filter(method -> method.getName().equals(annotation.getString("fallback").strip()))
        .forEach(method -> hints.reflection().registerMethod(method, ExecutableMode.INVOKE));
  }
}
