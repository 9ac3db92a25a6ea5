package dev.tracevault.netflow;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The values of firewallEvent (element 233), in order from 1. */
enum FirewallEvent {
    CREATED,
    DELETED,
    DENIED,
    ALERT,
    UPDATED;

    private static final FirewallEvent[] VALUES = values();

    final String label = name().toLowerCase(Locale.ROOT);

    static @Nullable FirewallEvent of(long code) {
        return code >= 1 && code <= VALUES.length ? VALUES[(int) code - 1] : null;
    }
}
