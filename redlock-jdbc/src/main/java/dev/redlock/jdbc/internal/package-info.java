/** Not for use outside Redlock's own modules. */
@NullMarked
package dev.redlock.jdbc.internal;

import org.jspecify.annotations.NullMarked;
