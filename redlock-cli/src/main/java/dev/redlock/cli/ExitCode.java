package dev.redlock.cli;

/** The exit codes; those from 64 are the ones of sysexits.h. */
final class ExitCode {
  static final int OK = 0;
  static final int FAILED = 1;
  static final int USAGE = 64;
  static final int NO_QUORUM = 69;
  static final int NO_JAVA = 69;
  static final int INTERNAL = 70;
  static final int SYSTEM = 71;
  static final int LOST = 75;

  private ExitCode() {}
}
