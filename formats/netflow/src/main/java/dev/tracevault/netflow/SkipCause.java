package dev.tracevault.netflow;

import dev.tracevault.model.Source;

/**
 * Why part of an export gave no flows. Such a part counts as one skipped record, unless its number of records is known.
 */
enum SkipCause {
    NO_TEMPLATE("data sets with no template"),
    HELD_TOO_LONG("data sets with no template before the room to hold them ran out"),
    BAD_TEMPLATE("templates that are not understood"),
    NOT_UNDERSTOOD("exports, or parts of them, that are not understood"),
    CUT_SHORT("exports that are cut short"),
    RECORD_CUT_SHORT("flow records that are cut short or cut off"),
    OBSOLETE_VERSION("exports in NetFlow v1 or v7, or sFlow v2 or v4, which are not decoded");

    private final String cause;

    SkipCause(String cause) {
        this.cause = cause;
    }

    void count(Source source) {
        count(source, 1);
    }

    void count(Source source, long count) {
        source.countRecords(count);
        source.skip(cause, count);
    }
}
