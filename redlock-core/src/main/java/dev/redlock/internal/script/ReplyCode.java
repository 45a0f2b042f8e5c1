package dev.redlock.internal.script;

/**
 * What an operation answers, unless it answers with a token. {@link Script} defines these names for
 * the Lua. Tokens are positive, so the codes count down from 0.
 */
enum ReplyCode {
  DONE,
  NOT_VOTING,
  REVOKED,
  GRANTED,
  REFUSED,
  SEEN,
  FAILED,
  ABSENT;

  private static final ReplyCode[] ALL = values();

  static ReplyCode of(long number) {
    return ALL[(int) -number];
  }

  /** A line of Lua that makes each code a local variable. */
  static String luaDefinitions() {
    StringBuilder lua = new StringBuilder();
    for (int i = 0; i < ALL.length; i++) {
      lua.append("local ").append(ALL[i].name()).append(" = ").append(-i).append(' ');
    }
    return lua.toString();
  }
}
