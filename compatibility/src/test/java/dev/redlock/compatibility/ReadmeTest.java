package dev.redlock.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles every {@code java} block of the README, and of the pages on Spring and on migrating.
 *
 * <p>A block is put into {@link #TEMPLATE}, which gives it its imports and its free variables
 * ({@code redlock}, {@code orders}, {@code order} and so on); add there what a new block needs. Its
 * own {@code import} lines are moved to the top. A block with a line that starts with an annotation
 * or {@code public} holds members of a class; any other holds the statements of a method that may
 * throw anything. {@code …} may stand for omitted statements.
 */
class ReadmeTest {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```java\\b[^\\n]*\\n(.*?)^ *```");
  private static final Pattern MEMBERS = Pattern.compile("(?m)^(@|public )");

  @SuppressWarnings("InlineFormatString") // Inline, it would bury the test.
  private static final String TEMPLATE =
      """
      import dev.redlock.*;
      import dev.redlock.jdbc.*;
      import dev.redlock.micrometer.*;
      import dev.redlock.shedlock.*;
      import dev.redlock.spring.*;
      import java.sql.Connection;
      import java.time.Duration;
      import java.util.*;
      import java.util.concurrent.*;
      import javax.sql.DataSource;
      import org.springframework.context.annotation.Bean;
      import org.springframework.transaction.annotation.Transactional;
      %s
      class Snippet {
        record Order() {}
        interface Orders {
          void save(Order order, long token);
          void save(Connection connection, Order order);
          void save(Order order);
        }
        Redlock redlock;
        Lease lease;
        FenceGuard guard;
        DataSource dataSource;
        Connection connection;
        Orders orders;
        Order order;
        org.redisson.api.RedissonClient redisson;
      %s
      }
      """;

  @TempDir Path folder;

  static Stream<String> blocks() throws IOException {
    Stream.Builder<String> blocks = Stream.builder();
    for (String page :
        List.of("README.md", "docs/spring.md", "docs/spring-setup.md", "docs/migrating.md")) {
      String text = Files.readString(Path.of(System.getProperty("redlock.root"), page));
      List<String> found = BLOCK.matcher(text).results().map(block -> block.group(1)).toList();
      assertThat(found).as("blocks in %s", page).isNotEmpty();
      found.forEach(blocks);
    }
    return blocks.build();
  }

  @ParameterizedTest
  @MethodSource("blocks")
  void compiles(String block) throws IOException {
    assertThat(errors(block)).as(block).isEmpty();
  }

  @Test
  void everyCodeBlockOfTheChineseReadmeIsTheReadmes() throws IOException {
    assertThat(blocksInAnyLanguage("README.zh-CN.md"))
        .isNotEmpty()
        .isSubsetOf(blocksInAnyLanguage("README.md"));
  }

  private static List<String> blocksInAnyLanguage(String page) throws IOException {
    String text = Files.readString(Path.of(System.getProperty("redlock.root"), page));
    return Pattern.compile("(?ms)^ *```.*?^ *```")
        .matcher(text)
        .results()
        .map(block -> block.group())
        .toList();
  }

  @Test
  void aWrongBlockIsNoticed() throws IOException {
    assertThat(errors("redlock.lock(\"a\").grab();")).contains("grab");
  }

  private String errors(String block) throws IOException {
    var lines = block.lines().collect(Collectors.partitioningBy(l -> l.startsWith("import ")));
    String code = String.join("\n", lines.get(false)).replace("…", "");
    String members =
        MEMBERS.matcher(code).find() ? code : "void run() throws Exception {\n" + code + "\n}";
    Path source = folder.resolve("Snippet.java");
    Files.writeString(source, TEMPLATE.formatted(String.join("\n", lines.get(true)), members));
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    int exitCode =
        ToolProvider.getSystemJavaCompiler()
            .run(null, output, output, "-proc:none", "-encoding", "UTF-8", source.toString());
    return exitCode == 0 ? "" : "javac failed: " + output.toString(Charset.defaultCharset());
  }
}
