package dev.tracevault.cli.command;

import java.util.Locale;
import java.util.ResourceBundle;

/** The release that is running. */
public final class Release {
    private Release() {}

    public static String number() {
        return ResourceBundle.getBundle("dev.tracevault.cli.build", Locale.ROOT).getString("version");
    }
}
