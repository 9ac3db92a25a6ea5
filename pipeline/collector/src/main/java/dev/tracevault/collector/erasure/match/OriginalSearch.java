package dev.tracevault.collector.erasure.match;

import dev.tracevault.capture.framing.CaptureFormat;
import dev.tracevault.ingest.input.ContentStream;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.OpenContent;
import dev.tracevault.ingest.nfdump.NfcapdFile;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.Export;
import dev.tracevault.netflow.ExportFile;
import dev.tracevault.netflow.Sender;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Optional;

/** Searches an input file as its format calls for: a capture, a file of flow exports, or any text. */
public final class OriginalSearch {
    /** Opens the file's content, decompressed. It is called for each pass over it. */
    public interface Opener {
        OpenContent open() throws IOException;
    }

    private interface ChunkSearch {
        Presence in(byte[] bytes, int from, int to);
    }

    private static final int CHUNK_BYTES = 1 << 20;

    /** If a chunk has no line end near its own end, this much of it is searched again with the next. */
    private static final int MAX_CARRIED_BYTES = 64 << 10;

    private static final int EXPORT_LENGTH_BYTES = 4;

    private final Identifier identifier;
    private final Opener opener;

    /** Whether decompression failed, so that the rest of the file is unknown. */
    private boolean isCutShort;

    public OriginalSearch(Identifier identifier, Opener opener) {
        this.identifier = identifier;
        this.opener = opener;
    }

    /** Stops as soon as the identifier is certain to be there. */
    public Presence run() throws IOException {
        byte[] head = new byte[Input.HEAD_BYTES];
        try (OpenContent content = opener.open()) {
            head = Arrays.copyOf(head, fill(new ContentStream(content), head, 0, head.length));
        }
        if (NfcapdFile.matches(head)) {
            return Presence.POSSIBLE; // Only nfdump can decode its blocks.
        }
        Optional<CaptureFormat> capture = CaptureFormat.of(head);
        Optional<ExportFile> exports = ExportFile.of(head);
        Presence found;
        if (capture.isPresent()) {
            found = inCapture(capture.get());
        } else if (exports.isPresent()) {
            found = inExports(exports.get());
        } else {
            found = inChunks(0, isUtf16(head) ? this::inUtf16 : this::inText);
        }
        return isCutShort ? found.or(Presence.POSSIBLE) : found;
    }

    private Presence inCapture(CaptureFormat format) throws IOException {
        Source source = new Source(0, 0);
        Presence found;
        try (OpenContent content = opener.open()) {
            found = new CaptureSearch(identifier).in(source, format, content);
        }
        if (found != Presence.CERTAIN && source.damage() != null) {
            found = found.or(inChunks(source.endOffset(), identifier::presenceIn));
        }
        if (found != Presence.CERTAIN && format == CaptureFormat.PCAPNG) {
            // Its comments, filters and resolved names are in no packet.
            found = found.or(inChunks(0, (bytes, from, to) -> certainIf(identifier.isQuotedAmid(bytes, from, to))));
        }
        return found;
    }

    private Presence inExports(ExportFile format) throws IOException {
        PacketSearch search = new PacketSearch(identifier);
        Sender sender = new Sender(null, 0);
        Presence found = Presence.ABSENT;
        byte[] message = new byte[1 << 16];
        long offset = 0;
        try (OpenContent content = opener.open()) {
            InputStream in = new BufferedInputStream(new ContentStream(content), CHUNK_BYTES);
            while (fill(in, message, 0, EXPORT_LENGTH_BYTES) == EXPORT_LENGTH_BYTES) {
                int length = format.lengthAt(message, 0);
                if (length == 0 || fill(in, message, EXPORT_LENGTH_BYTES, length) < length) {
                    break;
                }
                found = found.or(search.in(new Export(message, 0, length, length, sender, 0)));
                if (found == Presence.CERTAIN) {
                    return found;
                }
                offset += length;
            }
            if (offset == content.size()
                    || (!isCutShort && offset == content.whole(Runnable::run).size())) {
                return found;
            }
        }
        return found.or(inChunks(
                offset,
                (bytes, from, to) -> identifier.mayBeInRecords(bytes, from, to) ? Presence.POSSIBLE : Presence.ABSENT));
    }

    /** Chunks end with a line, because the start of 10.0.0.11 would pass for 10.0.0.1. */
    private Presence inChunks(long startOffset, ChunkSearch search) throws IOException {
        Presence found = Presence.ABSENT;
        byte[] chunk = new byte[CHUNK_BYTES];
        try (OpenContent content = opener.open()) {
            InputStream in = new ContentStream(content);
            // Compressed content can only be read in order.
            for (long left = startOffset; left > 0; left -= CHUNK_BYTES) {
                fill(in, chunk, 0, (int) Math.min(left, CHUNK_BYTES));
            }
            for (int carried = 0; found != Presence.CERTAIN; ) {
                int end = fill(in, chunk, carried, CHUNK_BYTES);
                if (end < CHUNK_BYTES) {
                    return found.or(search.in(chunk, 0, end));
                }
                int cut = end;
                while (cut > end - MAX_CARRIED_BYTES && chunk[cut - 1] != '\n') {
                    cut--;
                }
                carried = end - cut;
                byte[] rest = Arrays.copyOfRange(chunk, cut, end);
                found = found.or(search.in(chunk, 0, carried == MAX_CARRIED_BYTES ? end : cut));
                System.arraycopy(rest, 0, chunk, 0, carried);
            }
        }
        return found;
    }

    private Presence inText(byte[] text, int from, int to) {
        return certainIf(identifier.isQuotedIn(text, from, to));
    }

    /** Without its NULs, ASCII in UTF-16 is plain ASCII. */
    private Presence inUtf16(byte[] text, int from, int to) {
        byte[] narrow = new byte[to - from];
        int length = 0;
        for (int at = from; at < to; at++) {
            if (text[at] != 0) {
                narrow[length++] = text[at];
            }
        }
        return inText(narrow, 0, length);
    }

    /** Fills a part of the array, and returns where the bytes end. A failure of the vault itself is unchecked. */
    private int fill(InputStream in, byte[] bytes, int from, int to) {
        int end = from;
        try {
            for (int count = 0; count >= 0 && end < to; end += Math.max(count, 0)) {
                count = in.read(bytes, end, to - end);
            }
        } catch (IOException damagedWhenIngested) {
            isCutShort = true;
        }
        return end;
    }

    private static boolean isUtf16(byte[] head) {
        return head.length >= 2
                && Math.min(head[0], head[1]) == (byte) 0xFE
                && Math.max(head[0], head[1]) == (byte) 0xFF;
    }

    private static Presence certainIf(boolean isFound) {
        return isFound ? Presence.CERTAIN : Presence.ABSENT;
    }
}
