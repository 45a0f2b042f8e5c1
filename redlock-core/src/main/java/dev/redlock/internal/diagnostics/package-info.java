/** The doctor, which examines the servers and says what is wrong with them. */
@NullMarked
package dev.redlock.internal.diagnostics;

import org.jspecify.annotations.NullMarked;
