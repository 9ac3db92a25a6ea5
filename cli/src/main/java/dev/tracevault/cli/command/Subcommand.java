package dev.tracevault.cli.command;

import dev.tracevault.cli.output.Console;
import java.io.IOException;

/** A command whose options have been filled in. */
public interface Subcommand {
    /** Returns an {@link ExitStatus}. */
    int run(Console console) throws IOException;
}
