package dev.tracevault.cli.output;

/** Quotes words for a command line that the user will paste into a shell. */
public final class ShellText {
    private ShellText() {}

    /** The name or path by which the user started this program. */
    public static String program() {
        return word(System.getProperty("tracevault.program", "tracevault"));
    }

    public static String word(String text) {
        return text.matches("[\\w./-]+") ? text : quoted(text);
    }

    public static String quoted(String text) {
        return "'" + text.replace("'", "'\\''") + "'";
    }
}
