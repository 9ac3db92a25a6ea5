package dev.tracevault.netflow;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Whether an exporter counted packets as they came in or as they left: flowDirection (element 61). */
enum Direction {
    INGRESS,
    EGRESS;

    final String label = name().toLowerCase(Locale.ROOT);

    static @Nullable Direction of(long code) {
        if (code == 0) {
            return INGRESS;
        }
        return code == 1 ? EGRESS : null;
    }
}
