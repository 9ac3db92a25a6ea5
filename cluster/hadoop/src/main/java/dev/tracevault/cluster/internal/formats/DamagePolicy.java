package dev.tracevault.cluster.internal.formats;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;

/** What a job does about a file that is damaged or cut short. */
final class DamagePolicy {
    private static final String ALLOWED = "tracevault.input.allow-damage";

    private DamagePolicy() {}

    static void requireAllowed(String damage, Configuration settings) throws IOException {
        if (!settings.getBoolean(ALLOWED, false)) {
            throw new IOException(withoutAdvice(damage) + "; set " + ALLOWED + "=true to read the records before that");
        }
    }

    /** The decoders' advice, after a semicolon, is about ingesting. */
    static String withoutAdvice(String damage) {
        return damage.split(";", 2)[0];
    }
}
