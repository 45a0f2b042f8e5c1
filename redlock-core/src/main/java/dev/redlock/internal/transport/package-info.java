/** URIs, TLS, connections, and finding the server behind a node. */
@NullMarked
package dev.redlock.internal.transport;

import org.jspecify.annotations.NullMarked;
