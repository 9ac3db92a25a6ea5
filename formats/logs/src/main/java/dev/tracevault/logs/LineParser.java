package dev.tracevault.logs;

import static dev.tracevault.logs.syslog.SyslogSyntax.NOT_RECEIVED;
import static java.util.Objects.requireNonNull;

import dev.tracevault.logs.message.Event;
import dev.tracevault.logs.message.Messages;
import dev.tracevault.logs.message.Remark;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.syslog.JournalSyntax;
import dev.tracevault.logs.syslog.SyslogSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads lines in any of the formats, which one log may mix. Not thread-safe. */
public final class LineParser {
    static final int MAX_CHARACTERS = 65_536;

    private static final Pattern PRIORITY = Pattern.compile("<\\d{1,3}>");

    private final SyslogSyntax syslog = new SyslogSyntax();

    /** Reads a whole line, with or without its line end. */
    public Line parse(String line) {
        return parse(line, NOT_RECEIVED);
    }

    /** Reads a message from the network. If its sender has no clock, it takes the time at which it came. */
    public Line parse(String message, long receivedMicros) {
        return parse(message, 0, message.length(), receivedMicros, Decorations.areIn(message));
    }

    /** Reads a last line that has no line end. It keeps its entry only if it is safe to count. */
    Line parseUnfinished(String text) {
        Line line = parse(text);
        if (line.meaning() instanceof Remark remark) {
            return new Line(null, remark.isLoss() ? Remark.UNFINISHED : remark);
        }
        boolean whole = !(line.meaning() instanceof Event event)
                || text.endsWith("\r")
                || text.startsWith("{", firstCharacter(text, 0, text.length()))
                || Messages.looksWhole(event, requireNonNull(line.entry()).message());
        return whole ? line : new Line(null, Remark.UNFINISHED);
    }

    /** Reads a block in which every line has its line end. */
    List<Line> lines(String block) {
        List<Line> lines = new ArrayList<>(block.length() / 64);
        boolean decorated = Decorations.areIn(block);
        for (int start = 0; start < block.length(); ) {
            int end = block.indexOf('\n', start);
            lines.add(parse(block, start, end, NOT_RECEIVED, decorated));
            start = end + 1;
        }
        return lines;
    }

    /** The first entry of each run of a block's lines that agree up to their first colon, and so in date and hour. */
    List<Entry> hourlyEntries(String block) {
        List<Entry> entries = new ArrayList<>();
        String hour = null;
        boolean decorated = Decorations.areIn(block);
        for (int start = 0; start < block.length(); ) {
            int end = block.indexOf('\n', start);
            Entry entry = hour != null && block.startsWith(hour, start)
                    ? null
                    : parse(block, start, end, NOT_RECEIVED, decorated).entry();
            if (entry != null) {
                entries.add(entry);
                hour = block.substring(start, block.indexOf(':', start) + 1);
            }
            start = end + 1;
        }
        return entries;
    }

    private Line parse(String text, int from, int to, long receivedMicros, boolean mayBeDecorated) {
        Line asWritten = parse(text, from, to, receivedMicros);
        boolean isJson = text.startsWith("{", firstCharacter(text, from, to));
        if (!mayBeDecorated && !isJson) {
            return asWritten;
        }
        Line cleaned = asWritten;
        if (mayBeDecorated && Decorations.areIn(text.substring(from, to))) {
            String clean = Decorations.removedFrom(text.substring(from, to));
            cleaned = parse(clean, 0, clean.length(), receivedMicros);
        }
        Entry entry = cleaned.entry();
        // JSON has them as escapes or as numbers, which show only once the entry is read.
        if (entry != null && isJson && Decorations.areIn(entry.message())) {
            String message = Decorations.removedFrom(entry.message()).strip();
            cleaned = new Line(
                    new Entry(entry.stamp(), entry.host(), entry.program(), entry.pid(), message),
                    Messages.read(entry.program(), message));
        }
        return Decorations.belongToUserName(asWritten, cleaned) ? asWritten : cleaned;
    }

    private Line parse(String text, int from, int to, long receivedMicros) {
        int start = firstCharacter(text, from, to);
        if (to - start > MAX_CHARACTERS) {
            return new Line(null, Remark.TOO_LONG);
        }
        int end = to;
        while (end > start && text.charAt(end - 1) <= ' ') {
            end--;
        }
        Entry entry = text.startsWith("{", start)
                ? JournalSyntax.read(text.substring(start, end))
                : withBareTag(syslog.read(text, start, end, receivedMicros));
        if (entry == null) {
            String line = text.substring(start, end);
            Remark remark = whyNoEntry(line);
            return new Line(null, remark, remark == Remark.NO_TIME && Titles.mayBeOne(line));
        }
        return new Line(entry, Messages.read(entry.program(), entry.message()));
    }

    /** With neither a colon nor a process id, a tag looks like any word, so only a known program's name is taken for one. */
    private static @Nullable Entry withBareTag(@Nullable Entry entry) {
        if (entry == null || !entry.program().isEmpty()) {
            return entry;
        }
        String message = entry.message();
        int end = message.indexOf(' ');
        if (end < 0 || !Messages.isLoginProgram(message.substring(0, end))) {
            return entry;
        }
        String rest = message.substring(end).stripLeading();
        return new Entry(
                entry.stamp(),
                entry.host(),
                message.substring(0, end),
                entry.pid(),
                rest.substring(firstCharacter(rest, 0, rest.length())));
    }

    /** Passes over a byte-order mark, and the NULs that a crash or a truncation leaves ahead of the next line. */
    private static int firstCharacter(String text, int from, int to) {
        int start = from;
        while (start < to && (text.charAt(start) == '\uFEFF' || text.charAt(start) == 0)) {
            start++;
        }
        return start;
    }

    private Remark whyNoEntry(String line) {
        if (line.isEmpty()) {
            return Remark.BLANK;
        }
        if (line.startsWith("-- ") || line.startsWith("#")) {
            return Remark.HEADING;
        }
        if (Character.isWhitespace(line.charAt(0))) {
            // Never read as a line of its own, as its text may be a client's.
            String text = line.strip();
            return syslog.read(text, 0, text.length(), NOT_RECEIVED) == null ? Remark.CONTINUATION : Remark.NO_TIME;
        }
        if (PRIORITY.matcher(line).lookingAt()) {
            return Remark.BAD_HEADER;
        }
        return line.startsWith("{") ? Remark.BAD_JSON : Remark.NO_TIME;
    }
}
