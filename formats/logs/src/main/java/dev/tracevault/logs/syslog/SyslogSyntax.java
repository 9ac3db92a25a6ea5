package dev.tracevault.logs.syslog;

import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.jspecify.annotations.Nullable;

/** Reads a line as syslog daemons and {@code journalctl} write it, or as it travels (RFC 3164 and RFC 5424). Not thread-safe. */
public final class SyslogSyntax {
    /** The time of arrival of a line in a file. */
    public static final long NOT_RECEIVED = -1;

    private static final Pattern FACILITY_AND_LEVEL =
            Pattern.compile("[a-z0-7|]+[.:](?:debug|info|notice|warn|warning|err|crit|alert|emerg)(?:\\|[a-z]+)? ");

    /** {@code HOST PROGRAM PID MSGID} and the start of structured data. */
    private static final Pattern STRUCTURED_HEADER = Pattern.compile("\\S+ \\S+ (?:\\d+|-) \\S+ (?:-(?: |$)|\\[)");

    private String host = "";
    private String program = "";
    private String pid = "";

    /** The header of the last RFC 3164 line. The next line often has the same one, which then needs no parsing. */
    private String header = "";

    private @Nullable Timestamp headerStamp;

    /**
     * Returns null unless the line, which is the given range of the text, starts with a time.
     *
     * @param receivedMicros stands in where the sender says that it has no time (RFC 5424, section 6.2.3); or {@link #NOT_RECEIVED}
     */
    public @Nullable Entry read(String text, int start, int end, long receivedMicros) {
        if (headerStamp != null
                && end - start > header.length()
                && text.startsWith(header, start)
                && text.charAt(start + header.length()) > ' '
                && text.charAt(start + header.length()) != ByteOrderMark.UTF_BOM) {
            return new Entry(headerStamp, host, program, pid, text.substring(start + header.length(), end));
        }
        headerStamp = null;
        LineCursor line = new LineCursor(text, start, end);
        if (line.take('<') && (line.number(1, 3) < 0 || !line.take('>'))) {
            return null;
        }
        boolean structured = line.peek(1) == ' ' && line.take('1') && line.skipBlanks();
        Timestamp stamp = structured && receivedMicros != NOT_RECEIVED && line.peek(1) == ' ' && line.take('-')
                ? Timestamp.ofEpochMicros(receivedMicros)
                : TimestampSyntax.read(line);
        if (stamp == null) {
            return null;
        }
        if (!structured) {
            int hostStart = line.position();
            readHostAndTag(line);
            if (!program.isEmpty() && !line.atEnd()) {
                header = text.substring(start, line.position());
                headerStamp = stamp;
            } else if (program.isEmpty()
                    && STRUCTURED_HEADER.matcher(text).region(hostStart, end).lookingAt()) {
                // sysklogd writes RFC 5424 to files without its priority and version.
                line = new LineCursor(text, hostStart, end);
                structured = true;
            }
        }
        if (structured && !readStructuredHeader(line)) {
            return null;
        }
        return new Entry(stamp, host, program, pid, line.rest());
    }

    /** {@code HOST PROGRAM[PID]:}. Some loggers leave out the host. FreeBSD may put the level before it, and BusyBox and AIX after it. */
    private void readHostAndTag(LineCursor line) {
        if (line.peek(0) == '<') {
            line.word("");
        }
        host = tagLength(line) > 0 ? "" : line.word(host);
        int length = tagLength(line);
        if (length == 0 && FACILITY_AND_LEVEL.matcher(line.rest()).lookingAt()) {
            line.word("");
            length = tagLength(line);
        }
        if (length == 0) {
            program = "";
            pid = "";
            return;
        }
        int end = line.position() + length;
        int nameLength = 0;
        while (nameLength < length - 1 && line.peek(nameLength) != '[') {
            nameLength++;
        }
        int pidLength = length - nameLength - (line.peek(length - 1) == ':' ? "[]:" : "[]").length();
        program = line.take(nameLength, program);
        line.skip(1);
        pid = pidLength > 0 ? line.take(pidLength, pid) : "";
        line.skip(end - line.position());
        skipToMessage(line);
    }

    /**
     * Returns the length of the tag that comes next, or 0 if there is none. A tag with a process id needs no blank or
     * colon after it, as rsyslog writes none for a message that came in RFC 5424's form. A word that ends in two colons
     * is an IPv6 address, not a tag.
     */
    private static int tagLength(LineCursor line) {
        int length = line.wordLength();
        int at = 1;
        while (at < length && line.peek(at) != '[') {
            at++;
        }
        if (at < length && line.isDigit(at + 1)) {
            do {
                at++;
            } while (line.isDigit(at));
            if (line.peek(at) == ']' && (at + 1 == length || line.peek(at + 1) == ':')) {
                return Math.min(at + "]:".length(), length);
            }
        }
        return length > 1 && line.peek(length - 1) == ':' && line.peek(length - 2) != ':' ? length : 0;
    }

    /** A relay keeps a message's byte-order mark (RFC 5424, section 6.4) when it writes a classic line. */
    private static void skipToMessage(LineCursor line) {
        line.skipBlanks();
        line.take(ByteOrderMark.UTF_BOM);
        line.skipBlanks();
    }

    /** {@code HOST PROGRAM PID MSGID STRUCTURED-DATA} (RFC 5424, section 6). */
    private boolean readStructuredHeader(LineCursor line) {
        line.skipBlanks();
        host = unlessNil(line.word(host));
        program = unlessNil(line.word(program));
        pid = unlessNil(line.word(pid));
        line.word("-");
        boolean whole = line.take('-') || skipStructuredData(line);
        skipToMessage(line);
        return whole;
    }

    private static boolean skipStructuredData(LineCursor line) {
        boolean any = false;
        while (line.take('[')) {
            boolean quoted = false;
            while (quoted || !line.take(']')) {
                if (line.atEnd()) {
                    return false;
                }
                char next = line.next();
                quoted ^= next == '"';
                if (quoted && next == '\\') { // Only a value has escapes (RFC 5424, section 6.3.3).
                    line.next();
                }
            }
            any = true;
        }
        return any;
    }

    private static String unlessNil(String field) {
        return field.equals("-") ? "" : field;
    }
}
