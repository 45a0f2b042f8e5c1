/**
 * A stand-in for Redis: as much of a server as the lock's script needs, with a clock that is passed
 * in. It serves {@code memory:} nodes and the simulator. It is not public API.
 */
@NullMarked
package dev.redlock.testkit.standin;

import org.jspecify.annotations.NullMarked;
