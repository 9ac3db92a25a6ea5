package dev.tracevault.query.internal.report;

/** A mistake in one line of a {@link SqlFile}. */
final class InvalidLineException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final String line;

    InvalidLineException(String line, String problem) {
        super(problem);
        this.line = line.strip();
    }

    String line() {
        return line;
    }
}
