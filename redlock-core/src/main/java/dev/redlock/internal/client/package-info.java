/** The API on top of the protocol: leases, acquisition, re-entry and events. */
@NullMarked
package dev.redlock.internal.client;

import org.jspecify.annotations.NullMarked;
