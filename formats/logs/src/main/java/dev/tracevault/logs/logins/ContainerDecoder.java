package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.LineNote;
import dev.tracevault.logs.format.LogFormat;
import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.format.Occurrence;
import dev.tracevault.logs.syslog.Entry;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Joins the lines that a container's runtime has split, and passes whole messages to the decoder of logins. */
final class ContainerDecoder implements LogFormat.Decoder {
    private static final int MAX_CHARACTERS = 65_536;

    private record Output(String host, String stream) {}

    private final LogFormat.Decoder logins;
    private final Map<Output, StringBuilder> begun = new HashMap<>();

    ContainerDecoder(LogFormat.Decoder logins) {
        this.logins = logins;
    }

    @Override
    public void accept(Meaning meaning, Occurrence occurrence) {
        ContainerOutput whole = joined((ContainerOutput) meaning, occurrence);
        if (whole == null) {
            return;
        }
        if (whole.meaning() instanceof Meaning.Note note) {
            note.countIn(occurrence.source());
        }
        if (whole.meaning().affectsLaterLines()) {
            logins.accept(
                    whole.meaning(),
                    new Occurrence(
                            whole.message(),
                            occurrence.micros(),
                            occurrence.claimedMicros(),
                            occurrence.times(),
                            occurrence.source()));
        }
    }

    @Override
    public void flush() {
        logins.flush();
    }

    @Override
    public void restart(String host) {
        begun.keySet().removeIf(output -> output.host().equals(host));
        logins.restart(host);
    }

    /** Returns the line that this part ends. If there is none to read, the part is counted and the result is null. */
    private @Nullable ContainerOutput joined(ContainerOutput alone, Occurrence occurrence) {
        Entry part = occurrence.entry();
        Output output = new Output(part.host(), part.program());
        boolean isLast = part.message().endsWith("\n");
        if (isLast && !begun.containsKey(output)) {
            return alone;
        }
        StringBuilder text = begun.computeIfAbsent(output, any -> new StringBuilder());
        if (text.length() <= MAX_CHARACTERS) {
            text.append(part.message());
        }
        if (!isLast) {
            LoginNote.PARTIAL_LINE.countIn(occurrence.source());
            return null;
        }
        begun.remove(output);
        if (text.length() > MAX_CHARACTERS) {
            LineNote.TOO_LONG.countIn(occurrence.source());
            return null;
        }
        return ContainerOutput.of(new Entry(part.stamp(), part.host(), part.program(), "", text.toString()));
    }
}
