/** Not for use outside Redlock's own modules. */
@NullMarked
package dev.redlock.reactor.internal;

import org.jspecify.annotations.NullMarked;
