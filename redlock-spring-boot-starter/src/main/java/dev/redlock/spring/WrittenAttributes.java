package dev.redlock.spring;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.AnnotationVisitor;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.ClassUtils;

/**
 * Tells an attribute that was written in the source from one that has its default. {@code fenced}
 * has three meanings (true, false and left out) but is a boolean. Reflection fills in the default,
 * and only the class file shows the difference.
 */
final class WrittenAttributes extends ClassVisitor {
  private final @Nullable Method method;
  private final String annotation;
  private final String attribute;
  private boolean found;

  private WrittenAttributes(@Nullable Method method, Class<?> annotation, String attribute) {
    super(SpringAsmInfo.ASM_VERSION);
    this.method = method;
    this.annotation = Type.getDescriptor(annotation);
    this.attribute = attribute;
  }

  /** Looks at the annotation, and at each composed annotation that leads to it. */
  static boolean contains(MergedAnnotation<?> annotation, String attribute) {
    MergedAnnotation<?> composed = annotation.getMetaSource();
    if (composed != null) {
      return new WrittenAttributes(null, annotation.getType(), attribute).read(composed.getType())
          || contains(composed, attribute);
    }
    Method method = (Method) Objects.requireNonNull(annotation.getSource());
    return new WrittenAttributes(method, annotation.getType(), attribute)
        .read(method.getDeclaringClass());
  }

  private boolean read(Class<?> type) {
    try (InputStream file = type.getResourceAsStream(ClassUtils.getClassFileName(type))) {
      // A class that was generated at run time has no file, and so counts as having the defaults.
      if (file != null) {
        new ClassReader(file).accept(this, ClassReader.SKIP_CODE);
      }
      return found;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public @Nullable AnnotationVisitor visitAnnotation(String type, boolean visible) {
    return method == null ? attributesOf(type) : null;
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    if (method == null
        || !name.equals(method.getName())
        || !descriptor.equals(Type.getMethodDescriptor(method))) {
      return null;
    }
    return new MethodVisitor(api) {
      @Override
      public @Nullable AnnotationVisitor visitAnnotation(String type, boolean visible) {
        return attributesOf(type);
      }
    };
  }

  private @Nullable AnnotationVisitor attributesOf(String type) {
    if (!type.equals(annotation)) {
      return null;
    }
    return new AnnotationVisitor(api) {
      @Override
      public void visit(String name, Object value) {
        found |= attribute.equals(name);
      }
    };
  }
}
