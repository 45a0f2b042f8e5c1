package dev.redlock.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.module.ModuleDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each published module lists its public API in api.txt, so that a change shows in review. */
class PublicApiTest {
  private static final Path ROOT = Path.of(System.getProperty("redlock.root"));

  /** The modules of the root pom's first list that have a module descriptor. */
  static Stream<String> publishedModules() throws IOException {
    String pom = Files.readString(ROOT.resolve("pom.xml"));
    return Pattern.compile("<module>(.+)</module>")
        .matcher(pom.substring(0, pom.indexOf("</modules>")))
        .results()
        .map(match -> match.group(1))
        .filter(module -> Files.exists(ROOT.resolve(module + "/src/main/java/module-info.java")));
  }

  @ParameterizedTest
  @MethodSource("publishedModules")
  void theListingIsUpToDate(String module) throws IOException {
    Path listing = ROOT.resolve(module + "/api.txt");
    List<String> actual = publicApi(ROOT.resolve(module + "/target/classes"));
    if (Boolean.getBoolean("api.rewrite")) {
      Files.write(listing, actual);
    }

    assertThat(listing)
        .as("If you meant to change the API of %s, run ./scripts/update-api", module)
        .hasContent(String.join("\n", actual));
  }

  private static List<String> publicApi(Path classes) throws IOException {
    ModuleDescriptor module;
    try (InputStream in = Files.newInputStream(classes.resolve("module-info.class"))) {
      module = ModuleDescriptor.read(in);
    }
    Map<String, List<String>> types = new TreeMap<>();
    for (ModuleDescriptor.Exports export : module.exports()) {
      if (!export.isQualified()) {
        try (Stream<Path> files = Files.list(classes.resolve(export.source().replace('.', '/')))) {
          for (Path file : files.filter(path -> path.toString().endsWith(".class")).toList()) {
            types.put(file.toString().replaceFirst("\\.class$", ""), describe(file));
          }
        }
      }
    }
    List<String> lines = new ArrayList<>(List.of("module " + module.name()));
    types.forEach((name, type) -> {
      int nested = name.indexOf('$', classes.toString().length());
      List<String> outermost = nested < 0 ? type : types.get(name.substring(0, nested));
      if (type.get(0).startsWith("public") && outermost.get(0).startsWith("public")) {
        lines.add("");
        lines.addAll(type);
      }
    });
    return lines;
  }

  /** The declaration of a type, and then its visible members in an order that no compiler moves. */
  private static List<String> describe(Path classFile) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text, true);
    int status =
        ToolProvider.findFirst("javap")
            .orElseThrow()
            .run(out, out, "-protected", "-constants", classFile.toString());
    assertThat(status).as(text.toString()).isZero();
    List<String> lines =
        text.toString()
            .lines()
            .filter(line -> !line.startsWith("Compiled from") && !line.equals("}"))
            // Kotlin makes these public for its own use.
            .filter(line -> !line.contains(" access$") && !line.contains("ConstructorMarker"))
            .map(line -> line.replace('/', '.'))
            // Releases of javap differ in the spaces of lists.
            .map(line -> line.replace("java.lang.", "").replaceAll(", ?", ", "))
            .map(line -> line.replaceFirst("( \\{|;)$", ""))
            .toList();
    return Stream.concat(lines.stream().limit(1), lines.stream().skip(1).sorted()).toList();
  }
}
