package dev.tracevault.cli.command;

/** What the process tells its caller. */
public final class ExitStatus {
    public static final int DONE = 0;
    public static final int FAILED = 1;
    public static final int WRONG_USAGE = 2;
    public static final int DONE_WITH_PROBLEMS = 3;

    /** {@code detect --fail-on} found something. */
    public static final int FOUND = 4;

    private ExitStatus() {}
}
