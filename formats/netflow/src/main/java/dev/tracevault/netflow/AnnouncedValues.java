package dev.tracevault.netflow;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The values that an exporter has announced for one thing, such as a template or a sampling rate, and when. Files may be
 * ingested in any order, so each export must find the value of its own time, and must not replace a later one.
 */
final class AnnouncedValues<V> {
    /**
     * Exporters repeat their announcements at least this often, so a value announced further away in time may be stale.
     */
    static final long REPEAT_MICROS = 3_600_000_000L;

    private static final int MAX_VERSIONS = 16;

    /** A value, with the first and last time that it was announced. Null is a withdrawal. */
    record Version<V>(
            long firstMicros, long lastMicros, @Nullable V value) {}

    /** The versions are oldest first, and their times do not overlap. */
    private final List<Version<V>> versions = new ArrayList<>(1);

    void put(long micros, @Nullable V value) {
        int index = indexAt(micros);
        if (index >= 0) {
            Version<V> before = versions.get(index);
            if (Objects.equals(before.value(), value)) {
                if (micros > before.lastMicros()) {
                    versions.set(index, new Version<>(before.firstMicros(), micros, before.value()));
                }
                return;
            }
            if (before.lastMicros() > micros) {
                versions.add(index + 1, new Version<>(before.lastMicros(), before.lastMicros(), before.value()));
            }
            if (before.firstMicros() == micros) {
                versions.remove(index--);
            } else if (before.lastMicros() >= micros) {
                versions.set(index, new Version<>(before.firstMicros(), micros - 1, before.value()));
            }
        }
        int place = index + 1;
        boolean joinsNext =
                place < versions.size() && Objects.equals(versions.get(place).value(), value);
        versions.add(
                place, new Version<>(micros, joinsNext ? versions.remove(place).lastMicros() : micros, value));
        while (versions.size() > MAX_VERSIONS) {
            // Remove an old version, but neither the one just added nor the latest.
            versions.remove(place < MAX_VERSIONS / 2 ? versions.size() - 2 : 0);
        }
    }

    /** The value in force at a time, unless it was last announced before {@code staleBeforeMicros}. */
    @Nullable
    V current(long micros, long staleBeforeMicros) {
        int index = indexAt(micros);
        return index >= 0 && versions.get(index).lastMicros() >= staleBeforeMicros
                ? versions.get(index).value()
                : null;
    }

    /** The {@link #current} value, or else one that was announced soon after. */
    @Nullable
    V near(long micros, long staleBeforeMicros) {
        V current = current(micros, staleBeforeMicros);
        int next = current == null ? indexAt(micros) + 1 : versions.size();
        return next < versions.size() && versions.get(next).firstMicros() - micros <= REPEAT_MICROS
                ? versions.get(next).value()
                : current;
    }

    /** The {@link #near} value, or else the last before that time, however old. */
    @Nullable
    V likeliest(long micros, long staleBeforeMicros) {
        V near = near(micros, staleBeforeMicros);
        return near == null ? current(micros, Long.MIN_VALUE) : near;
    }

    List<Version<V>> versions() {
        return versions;
    }

    private int indexAt(long micros) {
        int index = versions.size() - 1;
        while (index >= 0 && versions.get(index).firstMicros() > micros) {
            index--;
        }
        return index;
    }
}
