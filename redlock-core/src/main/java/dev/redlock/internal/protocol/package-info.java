/**
 * Votes, tokens, validity, renewal and waiting, as a state machine with no sockets, threads or
 * system clock. Every call into it comes from one step of its {@link
 * dev.redlock.internal.protocol.Environment} at a time, unless a method says otherwise.
 */
@NullMarked
package dev.redlock.internal.protocol;

import org.jspecify.annotations.NullMarked;
