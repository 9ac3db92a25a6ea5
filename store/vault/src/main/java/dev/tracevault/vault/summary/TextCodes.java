package dev.tracevault.vault.summary;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.AddressText;
import dev.tracevault.model.Hashes;
import dev.tracevault.model.IpAddress;
import dev.tracevault.vault.file.Varints;
import dev.tracevault.vault.scan.PackedText;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;

/** Gives each text a number, which is quicker to hash and compare. An IPv4 address needs no list: from a page it is its own number, and from a row its {@link PackedText}. Not thread-safe. */
final class TextCodes {
    private static final long FIRST_LISTED = 1L << 32;
    private static final int BYTES_PER_TEXT = 200;

    // In a page, a text is one of these numbers and then its content, or an IPv4 address plus FIRST_IPV4.
    private static final int ANY_TEXT = 0;
    private static final int IPV6 = 1;
    private static final int FIRST_IPV4 = 2;

    private final Map<String, Long> codes = new HashMap<>();
    private final List<String> texts = new ArrayList<>();
    private final byte[] scratch = new byte[PackedText.MAX_LENGTH];

    long codeOf(byte[] text, int start, int length) {
        long packed = PackedText.pack(text, start, length);
        return packed != PackedText.NONE ? packed : listed(new String(text, start, length, UTF_8));
    }

    /** Sets a row of a vector, whose buffer must have been initialised. */
    void set(BytesColumnVector vector, int row, long code) {
        if (isListed(code)) {
            vector.setVal(row, textOf(code).getBytes(UTF_8));
            return;
        }
        vector.ensureValPreallocated(AddressText.MAX_LENGTH);
        byte[] buffer = vector.getValPreallocatedBytes();
        int start = vector.getValPreallocatedStart();
        vector.setValPreallocated(
                row,
                PackedText.isPacked(code)
                        ? PackedText.unpack(code, buffer, start)
                        : AddressText.write(false, 0, code, buffer, start) - start);
    }

    /** The text of a code that {@link #codeOf} gave. */
    byte[] bytesOf(long code) {
        return isListed(code)
                ? textOf(code).getBytes(UTF_8)
                : Arrays.copyOf(scratch, PackedText.unpack(code, scratch, 0));
    }

    /** The code that the same text gets when it is read from a page. */
    long unpacked(long code) {
        if (!PackedText.isPacked(code)) {
            return code;
        }
        int length = PackedText.unpack(code, scratch, 0);
        long ipv4 = AddressText.readIpv4(scratch, 0, length);
        return ipv4 >= 0 ? ipv4 : listed(new String(scratch, 0, length, UTF_8));
    }

    /** A hash of an {@linkplain #unpacked unpacked} code's text that is the same in every file. */
    long stableHash(long code) {
        return Hashes.mix(isListed(code) ? textOf(code).hashCode() : code);
    }

    long memoryBytes() {
        return (long) texts.size() * BYTES_PER_TEXT;
    }

    /** Writes an {@linkplain #unpacked unpacked} code. */
    void write(long code, Varints page) {
        if (code < FIRST_LISTED) {
            page.add(code + FIRST_IPV4);
            return;
        }
        String text = textOf(code);
        IpAddress address = IpAddress.parse(text)
                .filter(parsed -> parsed.toString().equals(text))
                .orElse(null);
        if (address != null) {
            page.add(IPV6);
            page.add(address.high());
            page.add(address.low());
        } else {
            page.add(ANY_TEXT);
            page.add(text.length());
            text.chars().forEach(page::add);
        }
    }

    long read(ByteBuffer page) {
        long first = Varints.read(page);
        if (first >= FIRST_IPV4) {
            return first - FIRST_IPV4;
        }
        if (first == IPV6) {
            return listed(AddressText.format(true, Varints.read(page), Varints.read(page)));
        }
        char[] text = new char[(int) Varints.read(page)];
        for (int index = 0; index < text.length; index++) {
            text[index] = (char) Varints.read(page);
        }
        return listed(new String(text));
    }

    private static boolean isListed(long code) {
        return code >= FIRST_LISTED && !PackedText.isPacked(code);
    }

    private String textOf(long code) {
        return texts.get((int) (code - FIRST_LISTED));
    }

    private long listed(String text) {
        return codes.computeIfAbsent(text, unlisted -> {
            texts.add(text);
            return FIRST_LISTED + texts.size() - 1;
        });
    }
}
