package dev.tracevault.collector.erasure.match;

/** Tests of single bytes of text. */
final class Ascii {
    private Ascii() {}

    static boolean isDigit(byte character) {
        return character >= '0' && character <= '9';
    }

    static boolean isLetter(byte character) {
        return lower(character) >= 'a' && lower(character) <= 'z';
    }

    /** Returns -1 for a byte that is no hexadecimal digit. */
    static int hexValue(byte character) {
        if (isDigit(character)) {
            return character - '0';
        }
        return lower(character) >= 'a' && lower(character) <= 'f' ? lower(character) - 'a' + 10 : -1;
    }

    static int lower(byte character) {
        return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
    }

    /** Whether the text has the word at this index, in any case. */
    static boolean hasAt(byte[] text, int at, int to, byte[] word) {
        if (to - at < word.length) {
            return false;
        }
        for (int index = 0; index < word.length; index++) {
            if (lower(text[at + index]) != lower(word[index])) {
                return false;
            }
        }
        return true;
    }

    /** Whether a byte ends a label of a domain name: a dot or, in a DNS message, the length of a short next label. */
    static boolean endsLabel(byte character) {
        return character == '.' || (character >= 1 && character <= 7);
    }
}
