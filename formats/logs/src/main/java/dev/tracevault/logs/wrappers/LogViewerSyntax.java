package dev.tracevault.logs.wrappers;

import static java.util.Objects.requireNonNullElse;

import dev.tracevault.logs.records.Fields;
import dev.tracevault.logs.records.JsonFields;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.syslog.Timestamp;
import dev.tracevault.logs.syslog.TimestampSyntax;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads syslog messages as OpenWrt's {@code logread} and macOS's {@code log show} print them. Neither names the host. */
public final class LogViewerSyntax {
    /** {@code Sun Mar  9 08:00:01 2025 authpriv.info dropbear[7]: }. With {@code -t}, the Unix time follows the year. */
    private static final Pattern LOGREAD =
            Pattern.compile("[A-Z][a-z]{2} (?<day>[A-Z][a-z]{2} [ \\d]?\\d) (?<time>[\\d:]{8}) (?<year>\\d{4}) "
                    + "(?:\\[(?<seconds>\\d{1,10})\\.(?<millis>\\d{3})\\] )?[a-z0-7]++\\.[a-z]++"
                    + "(?: (?<program>[^ \\[:]++)(?:\\[(?<pid>\\d++)\\])?:)?");

    private static final String MAC_TIME = "(?<time>\\d{4}-\\d\\d-\\d\\d [\\d:.+-]++) ";

    private static final List<Pattern> MAC_STYLES = List.of(
            // The default style: thread, type, activity, process id, time to live and program.
            Pattern.compile(MAC_TIME
                    + "0x\\p{XDigit}++ ++\\w++ ++0x\\p{XDigit}++ ++(?<pid>\\d++) ++(?:\\d++ ++)?(?<program>[^:]++):"),
            // The compact style: type, program, process id and thread.
            Pattern.compile(MAC_TIME + "[A-Z][a-z ] (?<program>[^\\[]++)\\[(?<pid>\\d++):\\p{XDigit}++\\]"));

    private static final Pattern MAC_FRAME = Pattern.compile("Timestamp ++(?:Thread|Ty|\\(process\\))[ \\[].*"
            + "|(?:Filtering the log data using|Skipping info and debug messages,) .*"
            + "|-{80,}|(?:Log ++- Default|Activity - Create): .*|\\{\"count\":\\d++,\"finished\":1\\}");

    private LogViewerSyntax() {}

    /** Returns null for a line of any other layout. */
    public static @Nullable Entry read(String line) {
        if (line.startsWith("{")) {
            return line.contains("\"eventMessage\"") ? macJson(line) : null;
        }
        Matcher logread = LOGREAD.matcher(line);
        if (logread.lookingAt()) {
            return entry(logreadTime(logread), logread, line);
        }
        for (Pattern style : MAC_STYLES) {
            Matcher header = style.matcher(line);
            if (header.lookingAt()) {
                return entry(TimestampSyntax.parse(header.group("time")), header, line);
            }
        }
        return null;
    }

    /** Whether {@code log show} prints such a line above or below the entries. */
    public static boolean isHeadingOrTotal(String line) {
        return MAC_FRAME.matcher(line).matches();
    }

    private static @Nullable Timestamp logreadTime(Matcher header) {
        if (header.group("seconds") == null) {
            return TimestampSyntax.parse(header.group("day") + " " + header.group("year") + " " + header.group("time"));
        }
        return Timestamp.ofEpochMicros(Long.parseLong(header.group("seconds") + header.group("millis")) * 1000);
    }

    private static @Nullable Entry entry(@Nullable Timestamp stamp, Matcher header, String line) {
        if (stamp == null) {
            return null;
        }
        return new Entry(
                stamp,
                "",
                requireNonNullElse(header.group("program"), ""),
                requireNonNullElse(header.group("pid"), ""),
                line.substring(header.end()).strip());
    }

    /** {@code log show --style ndjson} */
    private static @Nullable Entry macJson(String line) {
        Fields record = JsonFields.parse(line);
        Timestamp stamp = record == null ? null : TimestampSyntax.parse(textOf(record, "timestamp"));
        if (record == null || stamp == null) {
            return null;
        }
        String path = textOf(record, "processImagePath");
        return new Entry(
                stamp,
                "",
                path.substring(path.lastIndexOf('/') + 1),
                textOf(record, "processID"),
                textOf(record, "eventMessage").strip());
    }

    private static String textOf(Fields record, String name) {
        return requireNonNullElse(record.text(name), "");
    }
}
