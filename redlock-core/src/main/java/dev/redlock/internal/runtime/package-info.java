/** The threads and the clock that the protocol runs on in production. */
@NullMarked
package dev.redlock.internal.runtime;

import org.jspecify.annotations.NullMarked;
