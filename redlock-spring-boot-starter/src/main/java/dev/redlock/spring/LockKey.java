package dev.redlock.spring;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.expression.TypeLocator;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.Elvis;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.Projection;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.Selection;
import org.springframework.expression.spel.ast.StringLiteral;
import org.springframework.expression.spel.ast.Ternary;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;

/** The expressions of {@link WithLock#key}. Only the annotation's text is ever parsed. */
final class LockKey {
  private static final SpelExpressionParser PARSER = new SpelExpressionParser();
  private static final Pattern VARIABLE = Pattern.compile("#\\w+");

  private final Map<String, Integer> parameters = new HashMap<>();
  private final List<SpelExpression> expressions;
  private final boolean orderMatters;
  private final BeanFactory beanFactory;
  private final TypeLocator types;

  /** {@code declaring} is the method that bears the annotation, whose parameter names it uses. */
  LockKey(WithLock annotation, Method declaring, BeanFactory beanFactory) {
    this.beanFactory = beanFactory;
    // SpEL would ask the thread's class loader, which on the common pool cannot see into a Boot
    // jar.
    types = new StandardTypeLocator(declaring.getDeclaringClass().getClassLoader());
    for (int i = 0; i < declaring.getParameterCount(); i++) {
      parameters.put("#p" + i, i);
      parameters.put("#a" + i, i);
    }
    String[] names = new DefaultParameterNameDiscoverer().getParameterNames(declaring);
    for (int i = 0; names != null && i < names.length; i++) {
      parameters.put("#" + names[i], i);
    }
    expressions = Arrays.stream(annotation.key()).map(PARSER::parseRaw).toList();
    for (SpelExpression expression : expressions) {
      requireKnownNames(expression.getAST(), names != null);
      SpelNode root = expression.getAST();
      SpelNode first = root instanceof CompoundExpression ? root.getChild(0) : root;
      if (first instanceof PropertyOrFieldReference property) {
        throw new IllegalArgumentException(
            "write #%1$s for a parameter, or '%1$s' for text".formatted(property.getName()));
      }
    }
    orderMatters = annotation.kind() != WithLock.Kind.MULTI;
  }

  /**
   * Finds at start-up the names that mean nothing. SpEL takes an unknown variable for null, which
   * {@code ?:} or a comparison would hide for good.
   */
  private void requireKnownNames(SpelNode node, boolean namesCompiledIn) {
    switch (node) {
      case VariableReference _ -> {
        String variable = node.toStringAST();
        if (!variable.equals("#this") && !parameters.containsKey(variable)) {
          throw new IllegalArgumentException(
              "the key uses %s, but the parameters are %s%s"
                  .formatted(
                      variable,
                      new TreeSet<>(parameters.keySet()),
                      namesCompiledIn ? "" : "; compile with -parameters to use their names"));
        }
      }
      case TypeReference _ -> {
        var _ = node.getValue(new ExpressionState(newContext()));
      }
      case BeanReference _ -> {
        String bean = node.toStringAST().replaceAll("^@'?|'$", "");
        if (!beanFactory.containsBean(bean)) {
          throw new IllegalArgumentException(
              "the key uses @" + bean + ", but there is no such bean");
        }
      }
      case StringLiteral _ when looksLikeTemplate(node.toStringAST()) ->
          throw new IllegalArgumentException(
              "the text %s in the key is not evaluated; join the parts with +, as in 'order-' + #id"
                  .formatted(node.toStringAST()));
      default -> {}
    }
    for (int i = 0; i < node.getChildCount(); i++) {
      requireKnownNames(node.getChild(i), namesCompiledIn);
    }
  }

  private boolean looksLikeTemplate(String text) {
    return text.contains("${")
        || VARIABLE
            .matcher(text)
            .results()
            .map(MatchResult::group)
            .anyMatch(parameters::containsKey);
  }

  private StandardEvaluationContext newContext() {
    StandardEvaluationContext context = new StandardEvaluationContext();
    context.setBeanResolver(new BeanFactoryResolver(beanFactory));
    context.setTypeLocator(types);
    return context;
  }

  List<String> parts(@Nullable Object[] arguments) {
    if (expressions.isEmpty()) {
      return List.of();
    }
    StandardEvaluationContext context = newContext();
    parameters.forEach((name, index) -> context.setVariable(name.substring(1), arguments[index]));
    List<String> parts = new ArrayList<>();
    for (SpelExpression expression : expressions) {
      checkOperands(expression.getAST(), new ExpressionState(context));
      addParts(expression.getValue(context), parts);
    }
    if (parts.isEmpty()) {
      throw new IllegalArgumentException("the key has no parts");
    }
    return List.copyOf(parts);
  }

  private void addParts(@Nullable Object value, List<String> parts) {
    if (value instanceof Collection<?> elements) {
      if (orderMatters) {
        requireOrder(elements);
      }
      elements.forEach(element -> addParts(element, parts));
    } else if (ObjectUtils.isArray(value)) {
      addParts(Arrays.asList(ObjectUtils.toObjectArray(value)), parts);
    } else {
      parts.add(text(value));
    }
  }

  private static void requireOrder(Collection<?> elements) {
    if (!(elements instanceof List<?> || elements instanceof Queue<?>)) {
      throw new IllegalArgumentException(
          "a key part is a set or the like, whose order may differ between processes; use a sorted"
              + " list, or make it a part of its own with kind = MULTI");
    }
  }

  private static String text(@Nullable Object value) {
    if (value == null) {
      throw new IllegalArgumentException("a key part is null");
    }
    if (value instanceof Optional<?> optional) {
      return text(optional.orElse(null));
    }
    if (value instanceof Collection<?> elements) {
      elements.forEach(LockKey::text);
    }
    requireSameTextEverywhere(value);
    return value.toString();
  }

  private static void requireSameTextEverywhere(@Nullable Object value) {
    if (value == null || value instanceof String) {
      return;
    }
    if (value instanceof Optional<?> optional) {
      requireSameTextEverywhere(optional.orElse(null));
    }
    if (value instanceof Map<?, ?>) {
      throw new IllegalArgumentException(
          "a key part is a map, whose order may differ between processes; name its entries");
    }
    if (value instanceof Collection<?> elements) {
      requireOrder(elements);
      elements.forEach(LockKey::requireSameTextEverywhere);
    }
    Method toString = ClassUtils.getMethod(value.getClass(), "toString");
    // Object's toString differs for each instance, so every caller would get a lock of its own.
    if (toString.getDeclaringClass() == Object.class) {
      throw new IllegalArgumentException(
          "a key part is a %s, which has no toString of its own; use its id"
              .formatted(value.getClass().getTypeName()));
    }
    // The toString that the compiler writes is final, and prints every component.
    if (value instanceof Record && Modifier.isFinal(toString.getModifiers())) {
      for (Field field : value.getClass().getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
          requireSameTextEverywhere(ReflectionUtils.getField(field, value));
        }
      }
    }
  }

  /** Applies the rules for parts to the operands of {@code +}, which would spell out "null". */
  private static void checkOperands(SpelNode node, ExpressionState state) {
    switch (node) {
      case Ternary _ -> {
        boolean first = Boolean.TRUE.equals(node.getChild(0).getValue(state));
        checkOperands(node.getChild(first ? 1 : 2), state);
      }
      case Elvis _ -> {
        checkOperands(node.getChild(0), state);
        if (ObjectUtils.isEmpty(node.getChild(0).getValue(state))) {
          checkOperands(node.getChild(1), state);
        }
      }
      case Projection _, Selection _ -> {}
      default -> {
        for (int i = 0; i < node.getChildCount(); i++) {
          checkOperands(node.getChild(i), state);
          if (node instanceof OpPlus) {
            var _ = text(node.getChild(i).getValue(state));
          }
        }
      }
    }
  }
}
