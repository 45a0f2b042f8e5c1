/** Locks for Project Reactor. Start at {@link dev.redlock.reactor.ReactorLocks}. */
@NullMarked
package dev.redlock.reactor;

import org.jspecify.annotations.NullMarked;
