package dev.tracevault.logs;

import dev.tracevault.logs.message.Remark;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.model.IpAddress;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.regex.Pattern;

/** Reads syslog from the network, and adds a missing time or host as a relay does (RFC 3164, section 4.3). Not thread-safe. */
public final class MessageParser {
    private static final Pattern PRIORITY = Pattern.compile("^<\\d{1,3}> *");

    private final LineParser parser = new LineParser();

    public Line parse(String message, IpAddress sender, long receivedMicros) {
        Line line = parser.parse(message, receivedMicros);
        if (line.meaning() == Remark.BAD_HEADER || line.meaning() == Remark.NO_TIME) {
            line = withTime(message, receivedMicros, line);
        }
        Entry entry = line.entry();
        return entry == null || !entry.host().isEmpty()
                ? line
                : new Line(
                        new Entry(entry.stamp(), sender.toString(), entry.program(), entry.pid(), entry.message()),
                        line.meaning());
    }

    /** Only a tag shows that the header was understood. Indented text may be a client's, and is never read. */
    private Line withTime(String message, long receivedMicros, Line unread) {
        if (Character.isWhitespace(message.charAt(0))) {
            return unread;
        }
        Line line = parser.parse(Instant.EPOCH.plus(receivedMicros, ChronoUnit.MICROS) + " "
                + PRIORITY.matcher(message).replaceFirst(""));
        return line.entry() == null || line.entry().program().isEmpty() ? unread : line;
    }
}
