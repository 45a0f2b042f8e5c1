package dev.redlock.testkit.standin;

/** An error reply. Its message starts with a code, such as {@code OOM}. */
public record ErrorReply(String message) {}
