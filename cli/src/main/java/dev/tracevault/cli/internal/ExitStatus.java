package dev.tracevault.cli.internal;

/** What the process tells its caller. */
final class ExitStatus {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int WRONG_USAGE = 2;
    static final int DONE_WITH_PROBLEMS = 3;

    /** {@code detect --fail-on} found something. */
    static final int FOUND = 4;

    private ExitStatus() {}
}
