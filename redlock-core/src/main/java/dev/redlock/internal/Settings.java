package dev.redlock.internal;

import dev.redlock.Credentials;
import dev.redlock.LockListener;
import dev.redlock.internal.transport.NodeUri;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A checked configuration.
 *
 * @param nodes the entries of the node list; a cluster is one entry, and gives three nodes
 * @param adminOnly for inspection and repair only: the client takes no lock and starts no wait
 */
public record Settings(
    List<NodeUri> nodes,
    @Nullable Supplier<Credentials> credentials,
    @Nullable SSLContext sslContext,
    Duration leaseTime,
    Duration maxLeaseTime,
    Duration nodeTimeout,
    String keyPrefix,
    List<LockListener> listeners,
    boolean adminOnly) {}
