package dev.tracevault.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;

/** Says what an input that cannot be ingested seems to be, and what to do about it. */
final class Lookalikes {
    private static final String CONVERT = "; convert it with editcap -F pcapng";
    private static final String UNPACK = "; unpack it and ingest its files";

    private static final String IN_ARCHIVE = " inside another archive; unpack the outer one";
    private static final String NESTED = " data inside other compression; unpack it once";
    private static final String UTF_16 =
            "UTF-16 text, as > writes in PowerShell; save a log or a table as UTF-8, and a capture with -w";

    private record Signature(int offset, String latin1, String description) {}

    private static final List<Signature> SIGNATURES = List.of(
            new Signature(0, "PK\3\4", "a zip archive" + IN_ARCHIVE),
            new Signature(0, "7z\274\257", "a 7z archive" + UNPACK),
            new Signature(0, "Rar!", "a RAR archive" + UNPACK),
            new Signature(257, "ustar", "a tar archive" + IN_ARCHIVE),
            new Signature(0, "\4\"M\30", "lz4" + NESTED),
            new Signature(0, "\2!L\30", "LZ4 data in the legacy format; pipe it through lz4 -dc"),
            new Signature(0, "\37\213", "gzip" + NESTED),
            new Signature(0, "(\265/\375", "zstd" + NESTED),
            new Signature(0, "\3757zXZ", "xz" + NESTED),
            new Signature(0, "BZh", "bzip2" + NESTED),
            new Signature(0, "snoop\0", "a snoop capture" + CONVERT),
            new Signature(0, "GMBU", "a Network Monitor capture" + CONVERT),
            new Signature(0, "XCP\0", "a NetXRay capture" + CONVERT),
            new Signature(0, "\177ver", "an OmniPeek capture" + CONVERT),
            new Signature(0, "\n\r\r\n", "a pcapng capture whose header is cut short or damaged"),
            new Signature(0, "\f\245", "an nfdump file of an unknown layout; pipe in the output of nfdump -o json -r"),
            new Signature(
                    0,
                    "ElfFile",
                    "a binary Windows event log; convert it with evtx_dump -o jsonl, or with wevtutil qe FILE /lf"),
            new Signature(0, "\177ELF", "a program"),
            new Signature(0, "%PDF", "a PDF document"),
            new Signature(0, "\211PNG", "a PNG image"),
            new Signature(0, "\377\330\377", "a JPEG image"),
            new Signature(0, "SQLite format", "an SQLite database"),
            new Signature(0, "PAR1", "a Parquet file"),
            new Signature(0, "ORC", "an ORC file"),
            new Signature(0, "version https://git-lfs", "a Git LFS pointer; fetch the real file with git lfs pull"),
            new Signature(0, "\377\376", UTF_16),
            new Signature(0, "\376\377", UTF_16),
            new Signature(0, "LPKSHHRH", "a systemd journal; pipe in the output of journalctl -o json --file"),
            new Signature(0, "<", "HTML or XML, perhaps from a failed download"));

    private Lookalikes() {}

    static String explain(byte[] head) {
        if (head.length == 0) {
            return "it is empty";
        }
        String start = new String(head, ISO_8859_1);
        String description = SIGNATURES.stream()
                .filter(signature -> start.startsWith(signature.latin1(), signature.offset()))
                .map(Signature::description)
                .findFirst()
                .orElseGet(() -> describeUnsigned(start));
        return "it is not a capture, a flow export or a log of a known kind; it looks like " + description;
    }

    private static String describeUnsigned(String start) {
        if (start.chars().allMatch(character -> character == 0)) {
            return "nothing but zeros";
        }
        boolean text = start.chars().allMatch(character -> character >= ' ' || Character.isWhitespace(character));
        if (!text) {
            return "binary data of an unknown kind";
        }
        if (start.indexOf('\n') < 0 && start.strip().indexOf('\r') >= 0) {
            return "text whose lines end in CR alone; pipe it through tr '\\r' '\\n'";
        }
        return "text without syslog times; to load CSV, TSV or JSON Lines as a reference table, add --table NAME";
    }
}
