package dev.tracevault.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** The marks that Windows programs put before text. */
public final class ByteOrderMarks {
    private ByteOrderMarks() {}

    /** How text is encoded, and the offset at which it starts. */
    public record Encoding(Charset charset, int markBytes) {}

    /** Text without a mark is UTF-8. */
    public static Encoding read(byte[] text) throws IOException {
        ByteOrderMark mark = BOMInputStream.builder()
                .setByteArray(text)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get()
                .getBOM();
        return mark == null
                ? new Encoding(UTF_8, 0)
                : new Encoding(Charset.forName(mark.getCharsetName()), mark.length());
    }
}
