/** What the internal packages share. Nothing below this package is part of the API. */
@NullMarked
package dev.redlock.internal;

import org.jspecify.annotations.NullMarked;
