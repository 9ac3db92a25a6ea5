package dev.tracevault.logs;

import static java.util.Objects.requireNonNull;

import dev.tracevault.logs.format.Line;
import dev.tracevault.logs.format.LineNote;
import dev.tracevault.logs.format.LogFormat;
import dev.tracevault.logs.format.LogRows;
import dev.tracevault.logs.format.LookBack;
import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.format.Occurrence;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.time.LogClock;
import dev.tracevault.model.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives each line of a stream, in order, to the decoder of its format. Not thread-safe. */
public final class LogDecoder {
    /** A host's latest message, to which "last message repeated" refers. */
    private static final class Host {
        final String name;

        @Nullable
        Line previous;

        Host(String name) {
            this.name = name;
        }
    }

    private final List<LogFormat> formats;
    private final List<LogFormat.Decoder> decoders;
    private final Map<String, Host> hosts = new HashMap<>();
    private @Nullable Host latest;

    public LogDecoder(LogFormats formats, Consumer<LogRows> out) {
        this.formats = formats.all();
        this.decoders =
                this.formats.stream().map(format -> format.newDecoder(out)).toList();
    }

    /** If the line gives no row, the source is told why. The caller counts the line itself. */
    public void accept(Line line, Source source, LogClock clock) {
        Entry entry = line.entry();
        accept(line, source, entry == null ? LogClock.NO_SUCH_TIME : clock.micros(entry.host(), entry.stamp()), 0);
    }

    /** Takes a line whose time has been read already, from a host whose clock is {@code offsetMicros} ahead. */
    public void accept(Line line, Source source, long claimedMicros, long offsetMicros) {
        Entry entry = line.entry();
        if (entry == null) {
            ((Meaning.Note) line.meaning()).countIn(source);
            return;
        }
        Host host = hostOf(entry.host());
        long times = 1;
        if (line.meaning() instanceof Meaning.Repeat repeat) {
            times = repeat.times();
        } else {
            host.previous = line;
        }
        long micros = claimedMicros - offsetMicros;
        if (claimedMicros == LogClock.NO_SUCH_TIME || micros < 0) {
            LineNote.NO_SUCH_DATE.countIn(source);
            return;
        }
        source.includeTime(micros);
        Line message = host.previous;
        if (message == null) {
            LineNote.NOTHING_TO_REPEAT.countIn(source);
            return;
        }
        if (message.meaning() instanceof Meaning.Note note) {
            note.countIn(source);
            if (!note.affectsLaterLines()) {
                return;
            }
        }
        // A repeated note, such as the end of a connection, must not happen again to the process that logged it first.
        Entry occurred = message.meaning() instanceof Meaning.Note ? entry : requireNonNull(message.entry());
        decoderOf(requireNonNull(message.format()))
                .accept(message.meaning(), new Occurrence(occurred, micros, claimedMicros, times, source));
    }

    /** Passes on every row that a decoder has held back. More lines may follow, and do not repeat those rows. */
    public void flush() {
        decoders.forEach(LogFormat.Decoder::flush);
    }

    void recall(LookBack.StoredRow row) {
        decoderOf(row.format()).recall(row);
    }

    private LogFormat.Decoder decoderOf(LogFormat format) {
        return decoders.get(formats.indexOf(format));
    }

    private Host hostOf(String name) {
        if (latest == null || !latest.name.equals(name)) {
            latest = hosts.computeIfAbsent(name, Host::new);
        }
        return latest;
    }
}
