package dev.tracevault.ingest.distributed;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Checks the record boundaries that tasks have guessed. A split's survey is right only if it began exactly where the
 * previous split's ended; otherwise the split is surveyed again from there.
 */
final class Boundaries {

    /**
     * Makes a surveyor that starts at the mark. If the mark lies before the surveyor's split, the surveyor guesses a
     * boundary, using the mark's state.
     */
    interface Surveyors {
        Cluster.Surveyor<Span> from(Mark mark);
    }

    private Boundaries() {}

    /** Returns the spans that make up the input. */
    static List<Span> verify(Cluster cluster, List<Span> guessed, Mark start, Surveyors surveyors) {
        List<Span> spans = new ArrayList<>(guessed);
        List<Span> verified = new ArrayList<>();
        Mark next = start;
        for (int index = 0; index < spans.size(); index++) {
            Span span = spans.get(index);
            if (next.offset() >= span.split().to()) { // One record covers the whole split.
                continue;
            }
            if (!next.equals(span.start())) {
                // A change of state, such as a new interface in a pcapng file, makes the later guesses wrong too, so
                // all of them are redone in one job.
                boolean newState = span.start() != null && !span.start().state().equals(next.state());
                List<Span> redone = spans.subList(index, newState ? spans.size() : index + 1);
                Collections.copy(
                        redone, cluster.survey(redone.stream().map(Span::split).toList(), surveyors.from(next)));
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
