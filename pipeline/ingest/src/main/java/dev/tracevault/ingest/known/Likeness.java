package dev.tracevault.ingest.known;

import dev.tracevault.logs.format.StoredEvent.Tie;

/** The ways in which sightings from two sources can be of one event, from the surest to the least sure. */
enum Likeness {
    /** Copies of one record with the same time. */
    SAME_TIME {
        @Override
        boolean holds(Sighting one, Sighting other) {
            return one.micros == other.micros && areCopies(one, other);
        }
    },
    /** Copies of one line, which syslog dated a moment after the journal did and may have cut to the second. */
    SAME_MOMENT {
        @Override
        boolean holds(Sighting one, Sighting other) {
            long lag = one.isPrecise() ? other.second() - one.second() : one.second() - other.second();
            boolean isClose = one.isPrecise() == other.isPrecise()
                    ? Math.abs(one.micros - other.micros) <= MOMENT_MICROS
                    : lag == 0 || lag == 1;
            return isClose && areCopies(one, other);
        }
    },
    /** Copies of one line whose times are in neighbouring seconds. */
    NEXT_SECOND {
        @Override
        boolean holds(Sighting one, Sighting other) {
            return Math.abs(one.second() - other.second()) <= 1 && areCopies(one, other);
        }
    },
    /** A line, and a later one that says how often it was repeated. */
    SUMMARY {
        @Override
        boolean holds(Sighting one, Sighting other) {
            return (sumsUp(one, other) || sumsUp(other, one))
                    && one.event.mayBeCopyOf(other.event)
                    && !one.mayBeApartFrom(other);
        }
    },
    /** Different lines that one process logged about one event. */
    SAME_PROCESS {
        @Override
        boolean holds(Sighting one, Sighting other) {
            return (tie(one, other) == Tie.SAME_PROCESS || tie(other, one) == Tie.SAME_PROCESS)
                    && !wereDecodedTogether(one, other);
        }
    },
    /** Different lines about one event, of which one gave a row only because its log lacks the other. */
    CUT_APART {
        @Override
        boolean holds(Sighting one, Sighting other) {
            return (isCutFrom(one, other) || isCutFrom(other, one)) && !wereDecodedTogether(one, other);
        }
    };

    private static final long MOMENT_MICROS = 100_000;

    /** For the likenesses up to {@link #SUMMARY}, the caller has checked that the two have equal content. */
    abstract boolean holds(Sighting one, Sighting other);

    private static boolean areCopies(Sighting one, Sighting other) {
        if (!one.event.mayBeCopyOf(other.event)) {
            return false;
        }
        if (!one.mayBeApartFrom(other) || (one.micros == other.micros && one.isPrecise())) {
            return true;
        }
        if (one.micros != other.micros && one.isPrecise() == other.isPrecise()) {
            return false;
        }
        boolean seemsRepeated = seemsRepeated(one, other);
        one.mayBeCopy |= seemsRepeated;
        return !seemsRepeated;
    }

    /**
     * One source ends in the second in which the other begins, and both have the line. Either they overlap by that
     * line, or it was logged twice. We take it for the latter if the line repeats within a source too, or if the names
     * are those of a rotated log. Sources that begin in the same second are usually copies, so they need both signs.
     */
    private static boolean seemsRepeated(Sighting one, Sighting other) {
        boolean repeats = one.places.size() > 1 || other.places.size() > 1;
        boolean isRotation = one.source.isNamedLike(other.source);
        boolean beginTogether = Sighting.secondOf(one.fileTimes.first()) == Sighting.secondOf(other.fileTimes.first());
        return beginTogether ? repeats && isRotation : repeats || isRotation;
    }

    private static boolean sumsUp(Sighting summary, Sighting line) {
        return summary.event.isSummary() && line.second() <= summary.second() + 1;
    }

    private static boolean isCutFrom(Sighting earlier, Sighting later) {
        return ((earlier.event.isPartial() && later.mayFollow(earlier))
                        || (later.event.isPartial() && earlier.mayPrecede(later)))
                && tie(earlier, later) != Tie.NONE;
    }

    private static Tie tie(Sighting earlier, Sighting later) {
        // If its file grew, a partial row has silently taken the place of the next line there. A line beyond that
        // file's
        // end is then about another event.
        long fileEndMicros = earlier.fileTimes.last();
        boolean wasCompleted = earlier.event.isPartial()
                && earlier.sourceTimes.last() < fileEndMicros
                && Sighting.secondOf(fileEndMicros) < later.second();
        return wasCompleted ? Tie.NONE : earlier.event.tieTo(later.event, later.micros - earlier.micros);
    }

    /** A collector's decoder carries on across a rotation, so it has joined such lines already. */
    private static boolean wereDecodedTogether(Sighting one, Sighting other) {
        return one.source.isFollowed()
                && other.source.isFollowed()
                && one.source.name().equals(other.source.name())
                && one.mayBeApartFrom(other);
    }
}
