package dev.tracevault.cli.output;

/** Words for a command line that the user is to paste or evaluate. */
public final class ShellText {
    private ShellText() {}

    /** This program, as it was called. */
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
