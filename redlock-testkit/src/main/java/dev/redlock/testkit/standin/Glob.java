package dev.redlock.testkit.standin;

import java.util.regex.Pattern;

/** A pattern for MATCH, with {@code *}, {@code ?} and backslash escapes. */
final class Glob {

  private final Pattern pattern;

  Glob(String glob) {
    StringBuilder regex = new StringBuilder();
    for (int i = 0; i < glob.length(); i++) {
      switch (glob.charAt(i)) {
        case '*' -> regex.append(".*");
        case '?' -> regex.append('.');
        case '[' -> throw new AssertionError("The stand-in server does not model [ in " + glob);
        default -> {
          boolean escapes = glob.charAt(i) == '\\' && i + 1 < glob.length();
          regex.append(Pattern.quote(String.valueOf(glob.charAt(escapes ? ++i : i))));
        }
      }
    }
    pattern = Pattern.compile(regex.toString(), Pattern.DOTALL);
  }

  boolean matches(String text) {
    return pattern.matcher(text).matches();
  }
}
