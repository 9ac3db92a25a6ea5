package dev.tracevault.logs.format;

import java.util.regex.Pattern;

/** What terminals, mail programs and web pages add to a log: colour codes, no-break spaces and invisible marks. */
public final class Decorations {
    public static final String ESCAPE = "\u001B";
    private static final String SPACES = "\u00A0\u2007\u2009\u202F";
    private static final String MARKS = "\u200B\u200E\u200F\u2060";
    private static final String SIGNS = ESCAPE + SPACES + MARKS;

    /** Control sequences and links (ECMA-48, sections 5.4 and 8.3.89), and the choice of character set in {@code tput sgr0}. */
    private static final Pattern INVISIBLE =
            Pattern.compile("\\e\\[[0-?]*+[ -/]*+[@-~]|\\e\\][^\\a\\e]*+(?:\\a|\\e\\\\)|\\e\\(B|[" + MARKS + "]");

    /**
     * Only a short run of such spaces is a margin. A longer one may indent a message's second line, which a client may
     * have written.
     */
    private static final Pattern MARGIN = Pattern.compile("^[" + SPACES + "]{1,3}(?![ " + SPACES + "])");

    private static final Pattern SPACE = Pattern.compile("[" + SPACES + "]");

    private Decorations() {}

    /** This is quick enough to call for every block of a log. */
    public static boolean areIn(String text) {
        for (int index = 0; index < SIGNS.length(); index++) {
            if (text.indexOf(SIGNS.charAt(index)) >= 0) {
                return true;
            }
        }
        return false;
    }

    public static String removedFrom(String line) {
        String visible = INVISIBLE.matcher(line).replaceAll("");
        return SPACE.matcher(MARGIN.matcher(visible).replaceFirst("")).replaceAll(" ");
    }
}
