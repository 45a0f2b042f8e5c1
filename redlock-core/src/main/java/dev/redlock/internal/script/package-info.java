/** The Lua script that the nodes run, its keys, and the encoding of calls and replies. */
@NullMarked
package dev.redlock.internal.script;

import org.jspecify.annotations.NullMarked;
