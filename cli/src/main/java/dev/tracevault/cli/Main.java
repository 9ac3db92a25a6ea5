package dev.tracevault.cli;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.NativeLibraries;
import dev.tracevault.cli.command.QueryPreloading;
import dev.tracevault.cli.output.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;

/** The entry point: gives {@link Tracevault} the process's streams and environment, and exits with its status. */
public final class Main {
    private static final Set<String> QUERYING_COMMANDS = Set.of("sql", "export", "report", "search", "detect", "demo");

    private Main() {}

    public static void main(String[] arguments) {
        NativeLibraries.use();
        // Picocli would otherwise look for Groovy, and load JDBC for types that no option has.
        System.setProperty("picocli.disable.closures", "true");
        System.setProperty("picocli.converters.excludes", "java.sql.*");
        configureLibraryLogs(Tracevault.isVerbose(arguments));
        if (QUERYING_COMMANDS.contains(Tracevault.commandName(arguments))
                && !List.of(arguments).contains("--federated")) {
            QueryPreloading.start();
        }
        if (Tracevault.commandName(arguments).equals("collect")) {
            Thread.setDefaultUncaughtExceptionHandler(Main::haltCollector);
        }
        // System.out swallows write errors, so a full disk or a closed pipe would go unnoticed.
        OutputStream out = new FileOutputStream(FileDescriptor.out);
        Console console = Console.of(System.in, out, System.err, terminal(), System.getenv());
        System.exit(Tracevault.run(console, arguments));
    }

    /**
     * Ends the process when one of the collector's threads dies. Otherwise the collector would seem to run while it
     * dropped data. The next start recovers from the spool.
     */
    private static void haltCollector(Thread thread, Throwable failure) {
        try {
            // Only the exception's class is printed, because its message may quote a protected value.
            System.err.println("tracevault: stopping at once, as the thread " + thread.getName() + " failed: "
                    + (failure instanceof OutOfMemoryError
                            ? MemoryBudget.describeExhaustion()
                            : failure.getClass().getName())
                    + "\n  The next start commits what is in the spool.");
        } finally {
            Runtime.getRuntime().halt(ExitStatus.FAILED);
        }
    }

    private static void configureLibraryLogs(boolean verbose) {
        System.setProperty("org.slf4j.simpleLogger.defaultLogLevel", verbose ? "info" : "off");
        if (!verbose) {
            System.setProperty("java.util.logging.config.file", "/dev/null");
        }
    }

    /** Reads which streams are a terminal, and its width, from the properties that the launcher sets. */
    private static Console.Terminal terminal() {
        String streams = System.getProperty("tracevault.terminals", "");
        int columns = Integer.getInteger("tracevault.columns", 0);
        return new Console.Terminal(
                streams.contains("0"),
                streams.contains("1"),
                streams.contains("2"),
                columns > 0 ? columns : Console.Terminal.NONE.columns());
    }
}
