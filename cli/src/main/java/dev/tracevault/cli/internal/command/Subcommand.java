package dev.tracevault.cli.internal.command;

import dev.tracevault.cli.internal.output.Console;
import java.io.IOException;

/** A command whose options have been filled in. */
public interface Subcommand {
    /** Returns an {@link ExitStatus}. */
    int run(Console console) throws IOException;
}
