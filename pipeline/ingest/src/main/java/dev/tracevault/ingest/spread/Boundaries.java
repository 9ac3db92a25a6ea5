package dev.tracevault.ingest.spread;

import dev.tracevault.capture.packet.DropCounts;
import dev.tracevault.model.Source;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Guess, then verify, across machines: a piece's survey stands only if it began exactly where the one before it ended.
 * Otherwise the piece is surveyed again from there.
 */
final class Boundaries {
    /** A place where a record starts, with what a reader must know there. */
    record Mark(long offset, String state) implements Serializable {}

    /**
     * The records that start within a piece.
     *
     * @param start null if nothing there looked like a record
     * @param isLast whether the input ends there, cleanly or at damage
     * @param clockMicros the time of the last record that has one, or -1
     * @param mergeNanos in a capture, the latest time of any record
     * @param drops in a capture, the loss that it reports
     */
    record Span(
            Piece piece,
            @Nullable Mark start,
            Mark end,
            boolean isLast,
            @Nullable String damage,
            long units,
            long clockMicros,
            Source.Account account,
            long mergeNanos,
            DropCounts drops)
            implements Serializable {
        Span(
                Piece piece,
                @Nullable Mark start,
                Mark end,
                boolean isLast,
                @Nullable String damage,
                long units,
                long clockMicros,
                Source.Account account) {
            this(piece, start, end, isLast, damage, units, clockMicros, account, 0, new DropCounts(0));
        }

        static Span none(Piece piece) {
            return new Span(piece, null, new Mark(0, ""), false, null, 0, -1, new Source(0, 0).account());
        }
    }

    /** Makes a surveyor that starts at a mark, or guesses with the mark's state if that lies before its piece. */
    interface Surveyors {
        Spread.Surveyor<Span> from(Mark mark);
    }

    private Boundaries() {}

    /** Returns the spans that make up the input. */
    static List<Span> verify(Spread spread, List<Span> guessed, Mark start, Surveyors surveyors) {
        List<Span> spans = new ArrayList<>(guessed);
        List<Span> verified = new ArrayList<>();
        Mark next = start;
        for (int index = 0; index < spans.size(); index++) {
            Span span = spans.get(index);
            if (next.offset() >= span.piece().to()) { // One record covers the whole piece.
                continue;
            }
            if (!next.equals(span.start())) {
                // A new state, such as another interface, spoils the later guesses too, so they are all made again at
                // once.
                boolean newState = span.start() != null && !span.start().state().equals(next.state());
                List<Span> redone = spans.subList(index, newState ? spans.size() : index + 1);
                Collections.copy(
                        redone, spread.survey(redone.stream().map(Span::piece).toList(), surveyors.from(next)));
                span = spans.get(index);
            }
            verified.add(span);
            if (span.isLast()) {
                break;
            }
            next = span.end();
        }
        return verified;
    }
}
