package dev.tracevault.logs.format;

import dev.tracevault.logs.syslog.Timestamp;
import dev.tracevault.model.Source;

/** What one line says when it is read by itself. A format that relates lines to one another defines its own kinds. */
public interface Meaning {
    /** The line belongs to a {@link SimpleLogFormat}. */
    Meaning ACCEPTED = new Meaning() {};

    /** Whether the line can change the rows of later ones. The collector reads such lines again after a restart. */
    default boolean affectsLaterLines() {
        return false;
    }

    /** A record that gives its own times, which no syslog header or sender's clock changes. */
    interface Dated extends Meaning {
        long firstMicros();

        long lastMicros();
    }

    /** A record whose time has no zone. Its decoder is given the time in the log's zone. */
    interface Local extends Meaning {
        Timestamp stamp();
    }

    /** The host's previous message came this many times more. */
    record Repeat(long times) implements Meaning {
        @Override
        public boolean affectsLaterLines() {
            return true;
        }
    }

    /** Why a line gives no row. */
    interface Note extends Meaning {
        /** The words for it in the summary and in the table {@code sources}. */
        String cause();

        /** Whether the line may have held an event, which is then missing. */
        boolean isLoss();

        /** Call it while the line is being read in order, because it takes the line's number from the source. */
        default void countIn(Source source) {
            if (isLoss()) {
                source.skipLine(cause(), source.lineNumber());
            } else {
                source.note(cause());
            }
        }

        /** As {@link #countIn}, for a note that is all that its line gives. */
        default void countAsLineIn(Source source) {
            if (isLoss()) {
                countIn(source);
            } else {
                source.passOverLine(cause());
            }
        }
    }
}
