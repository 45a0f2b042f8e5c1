/** One node as the protocol uses it: its queue, batching, health and the node check. */
@NullMarked
package dev.redlock.internal.node;

import org.jspecify.annotations.NullMarked;
