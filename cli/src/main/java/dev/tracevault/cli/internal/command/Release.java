package dev.tracevault.cli.internal.command;

import java.util.Locale;
import java.util.ResourceBundle;

/** The release that is running. */
public final class Release {
    private Release() {}

    public static String number() {
        return ResourceBundle.getBundle("dev.tracevault.cli.internal.build", Locale.ROOT)
                .getString("version");
    }
}
