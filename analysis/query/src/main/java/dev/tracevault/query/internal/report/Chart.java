package dev.tracevault.query.internal.report;

/** How to draw one column of a report. */
public record Chart(Kind kind, String column) {
    public enum Kind {
        /** A bar beside each row. */
        BARS,
        /** One line for all rows, which are in time order. */
        SPARKLINE
    }
}
