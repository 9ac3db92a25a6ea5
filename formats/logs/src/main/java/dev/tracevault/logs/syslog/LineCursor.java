package dev.tracevault.logs.syslog;

/** A position in a line. Reading past the end is harmless. */
public final class LineCursor {
    private final String text;
    private final int end;
    private int at;

    public LineCursor(String text, int start, int end) {
        this.text = text;
        this.at = start;
        this.end = end;
    }

    /** NUL past the end. */
    char peek(int ahead) {
        return at + ahead < end ? text.charAt(at + ahead) : 0;
    }

    boolean isDigit(int ahead) {
        return peek(ahead) >= '0' && peek(ahead) <= '9';
    }

    int position() {
        return at;
    }

    boolean atEnd() {
        return at >= end;
    }

    char next() {
        char next = peek(0);
        at++;
        return next;
    }

    public boolean take(char wanted) {
        boolean found = peek(0) == wanted;
        if (found) {
            at++;
        }
        return found;
    }

    /** Says whether there were any. */
    boolean skipBlanks() {
        int start = at;
        while (peek(0) == ' ' || peek(0) == '\t') {
            at++;
        }
        return at > start;
    }

    /** Returns -1 if there are too few digits. */
    public int number(int minDigits, int maxDigits) {
        int start = at;
        int value = 0;
        while (at - start < maxDigits && isDigit(0)) {
            value = value * 10 + next() - '0';
        }
        return at - start < minDigits ? -1 : value;
    }

    /** How far it is to the next blank. */
    public int wordLength() {
        int stop = at;
        while (stop < end && text.charAt(stop) != ' ' && text.charAt(stop) != '\t') {
            stop++;
        }
        return stop - at;
    }

    void skip(int length) {
        at += length;
    }

    /** Takes some text. Lines mostly repeat the names of the one before, so a copy is made only if it is not the likely one. */
    public String take(int length, String likely) {
        at += length;
        if (length == likely.length() && text.startsWith(likely, at - length)) {
            return likely;
        }
        return length == 0 ? "" : text.substring(at - length, at);
    }

    /** Takes the text up to the next blank, and the blanks after it. */
    public String word(String likely) {
        String word = take(wordLength(), likely);
        skipBlanks();
        return word;
    }

    public String rest() {
        return atEnd() ? "" : text.substring(at, end);
    }
}
