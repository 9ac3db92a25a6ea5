package dev.tracevault.cli.command;

import java.util.Locale;
import java.util.ResourceBundle;

/** The version of tracevault, which the build writes into a resource. */
public final class Release {
    private Release() {}

    public static String number() {
        return ResourceBundle.getBundle("dev.tracevault.cli.build", Locale.ROOT).getString("version");
    }
}
