package dev.tracevault.netflow;

import dev.tracevault.model.IpAddress;
import org.jspecify.annotations.Nullable;

/**
 * One stream of exports. Streams from one address may use the same template ids differently (RFC 7011, section 8.4).
 *
 * @param address null for a file, which does not say where it came from
 * @param stream the UDP source port, or a number that tells one file from another
 */
public record Sender(@Nullable IpAddress address, long stream) {}
