package dev.tracevault.logs;

import dev.tracevault.logs.DocumentSplitter.Kind;
import dev.tracevault.logs.DocumentSplitter.Piece;
import dev.tracevault.logs.cloud.AzureFormat;
import dev.tracevault.logs.format.Line;
import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.records.BadRecordException;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.RowSink;
import dev.tracevault.model.Source;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** Reads logs that are JSON or XML documents, whose records are not one a line. It holds one record at a time. */
public final class DocumentReader {

    /**
     * What the first bytes of a document show.
     *
     * @param kind what the table {@code sources} calls the document
     * @param micros the time of its first record, or 0 if that is not known
     */
    public record Start(String kind, long micros) {}

    private final RecordParser parser;
    private final LogDecoder decoder;

    public DocumentReader(LogFormats formats, RowSink sink) {
        this.parser = new RecordParser(formats, null);
        this.decoder = new LogDecoder(formats, rows -> rows.writeTo(sink));
    }

    /** Empty unless the bytes start a document of known records. A log with one record a line is left to {@link LogReader}. */
    public static Optional<Start> recognise(LogFormats formats, byte[] head) throws IOException {
        RecordParser parser = new RecordParser(formats, null);
        DocumentSplitter pieces = new DocumentSplitter(new ByteArrayInputStream(head));
        for (Piece piece = pieces.next(); piece != null; piece = pieces.next()) {
            if (piece.kind() != Kind.RECORD) {
                return Optional.empty();
            }
            Line line = parser.parse(piece.text());
            if (line != null && !isReadableAsLine(piece, line)) {
                return Optional.of(new Start(
                        line.kind(), line.meaning() instanceof Meaning.Dated dated ? dated.firstMicros() : 0));
            }
        }
        // Azure's first record can be longer than the head.
        String cut = pieces.unfinished();
        return cut.contains('"' + AzureFormat.TUPLES + '"') && cut.length() > head.length / 4
                ? Optional.of(new Start(AzureFormat.KIND, 0))
                : Optional.empty();
    }

    /**
     * Reads the records that end after the source's start offset. A document that was rewritten, and not only added to,
     * has no start offset; the commit leaves out its known rows.
     */
    public void read(Source source, InputStream content, LogClock clock) {
        long end = source.startOffset();
        try {
            DocumentSplitter pieces = new DocumentSplitter(content);
            for (Piece piece = pieces.next(); piece != null; piece = pieces.next()) {
                if (pieces.offset() > source.startOffset()) {
                    source.countRecords(1);
                    source.setLineNumber(piece.line());
                    decoder.accept(parse(piece), source, clock);
                    end = pieces.offset();
                }
            }
            if (pieces.isCut()) {
                source.end(end, "the document is cut short after offset " + end);
            } else {
                source.end(pieces.offset(), null);
            }
        } catch (IOException e) {
            source.end(end, "at offset " + end + ", " + e.getMessage());
        }
    }

    /** Passes on the rows that a format has held back. */
    public void finish() {
        decoder.flush();
    }

    private Line parse(Piece piece) {
        Line line = piece.kind() == Kind.RECORD ? parser.parse(piece.text()) : null;
        if (line != null) {
            return line;
        }
        return Line.withoutEntry(new BadRecordException(
                switch (piece.kind()) {
                    case RECORD -> "record that is not a whole JSON record of a known log";
                    case TOO_LONG -> "record of more than 16 MiB";
                    case STRAY_TEXT -> "text between a document's records";
                }));
    }

    /** wevtutil writes one event a line, but some that are not stored have line ends in their data. */
    private static boolean isReadableAsLine(Piece piece, Line line) {
        int lineEnd = piece.text().stripTrailing().indexOf('\n');
        boolean isNote = line.meaning() instanceof Meaning.Note;
        if (isNote && lineEnd < 0 && ((Meaning.Note) line.meaning()).isLoss()) {
            return true; // A line that was cut says nothing about the others.
        }
        return piece.isBare() && (lineEnd < 0 || (isNote && piece.text().lastIndexOf("</System>", lineEnd) > 0));
    }
}
