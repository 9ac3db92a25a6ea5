package dev.tracevault.logs;

import dev.tracevault.logs.format.Line;
import dev.tracevault.logs.format.LineNote;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.model.IpAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;

/** Reads syslog from the network, and adds a missing time or host as a relay does (RFC 3164, section 4.3). Not thread-safe. */
public final class NetworkMessageParser {
    private static final Pattern PRIORITY = Pattern.compile("^<\\d{1,3}> *");

    private final LogFormats formats;
    private LineParser parser;

    public NetworkMessageParser(LogFormats formats) {
        this.formats = formats;
        this.parser = new LineParser(formats);
    }

    public Line parse(String message, IpAddress sender, long receivedMicros) {
        Line line = parser.parse(message, receivedMicros);
        if (line.meaning() == LineNote.BAD_HEADER || line.meaning() == LineNote.NO_TIME) {
            line = withTime(message, receivedMicros, line);
        }
        if (parser.heading() != null) {
            // One sender's header line must not decide how every later message is read.
            parser = new LineParser(formats);
        }
        Entry entry = line.entry();
        return entry == null || !entry.host().isEmpty()
                ? line
                : line.withEntry(
                        new Entry(entry.stamp(), sender.toString(), entry.program(), entry.pid(), entry.message()));
    }

    /**
     * Parses the message again with its arrival time in front. The result counts only if it names a program, which
     * shows that the header was understood. Indented text is never parsed, because a client may have written it.
     */
    private Line withTime(String message, long receivedMicros, Line unread) {
        if (Character.isWhitespace(message.charAt(0))) {
            return unread;
        }
        Line line = parser.parse(Instant.EPOCH.plus(receivedMicros, ChronoUnit.MICROS) + " "
                + PRIORITY.matcher(message).replaceFirst(""));
        return line.entry() == null || line.entry().program().isEmpty() ? unread : line;
    }
}
