package dev.tracevault.ingest.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tracevault.text.BadTextException;
import dev.tracevault.text.ByteOrderMarks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.regex.Pattern;

/** Turns a table's bytes into text, or says what they are instead. */
final class TableText {
    private static final Pattern MARKUP = Pattern.compile("(?i)\\s*+<(!doctype|html|head|\\?xml)");

    private TableText() {}

    static String decode(byte[] content) throws IOException {
        String signature = new String(content, 0, Math.min(content.length, 4), ISO_8859_1);
        if (signature.equals("PK\3\4") || signature.equals("\320\317\21\340")) {
            throw new BadTextException("it is a workbook or a zip archive; save the sheet as CSV UTF-8, or unpack it");
        }
        ByteOrderMarks.Encoding encoding = ByteOrderMarks.read(content);
        ByteBuffer bytes = ByteBuffer.wrap(content).position(encoding.markBytes());
        String text;
        try {
            text = encoding.charset().newDecoder().decode(bytes).toString();
        } catch (CharacterCodingException e) {
            CharBuffer sound = encoding.charset().decode(bytes.flip());
            throw new BadTextException("line " + lineAfter(sound) + " is not " + encoding.charset()
                    + " text; save the file as CSV UTF-8, or convert it with iconv");
        }
        int nul = text.indexOf('\0');
        if (nul >= 0) {
            throw new BadTextException("line " + lineAfter(text.substring(0, nul)) + " holds a NUL, as binary data"
                    + " and UTF-16 without a byte-order mark do; save the file as CSV UTF-8");
        }
        if (text.isBlank()) {
            throw new BadTextException("it is empty");
        }
        if (MARKUP.matcher(text).lookingAt()) {
            throw new BadTextException("it is HTML or XML, perhaps from a failed download");
        }
        return text;
    }

    private static long lineAfter(CharSequence text) {
        return 1 + text.chars().filter(character -> character == '\n').count();
    }
}
