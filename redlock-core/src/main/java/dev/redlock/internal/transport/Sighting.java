package dev.redlock.internal.transport;

import dev.redlock.internal.transport.NodeUri.Address;

/**
 * The server behind a node, as those who watch the node named it.
 *
 * @param server the same for as long as they name the same server
 * @param epoch the Sentinels' {@code config-epoch}; otherwise 0
 * @param askedAt the loop's time before they were asked
 */
record Sighting(String server, Address address, long epoch, long askedAt) {}
