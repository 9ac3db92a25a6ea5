package dev.tracevault.cli.command;

import dev.tracevault.cli.output.Console;
import java.io.IOException;

/** A command, which runs after picocli has set its fields from the arguments. */
public interface Subcommand {
    /** Returns an {@link ExitStatus}. */
    int run(Console console) throws IOException;
}
