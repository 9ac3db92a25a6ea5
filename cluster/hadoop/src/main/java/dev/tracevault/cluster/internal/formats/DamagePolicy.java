package dev.tracevault.cluster.internal.formats;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;

/** Decides whether a job fails or goes on when a file is damaged or cut short. */
final class DamagePolicy {
    private static final String ALLOWED = "tracevault.input.allow-damage";

    private DamagePolicy() {}

    static void requireAllowed(String damage, Configuration settings) throws IOException {
        if (!settings.getBoolean(ALLOWED, false)) {
            throw new IOException(withoutAdvice(damage) + "; set " + ALLOWED + "=true to read the records before that");
        }
    }

    /** Removes the advice that follows a semicolon in a decoder's message, because it applies only to ingest. */
    static String withoutAdvice(String damage) {
        return damage.split(";", 2)[0];
    }
}
