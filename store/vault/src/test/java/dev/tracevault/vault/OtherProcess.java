package dev.tracevault.vault;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.model.RowWriter;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.testing.Outside;
import dev.tracevault.vault.log.MasterKeyChoice;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A writer in a JVM of its own, since file locks and kill -9 are about processes. */
final class OtherProcess implements AutoCloseable {
    static final int ROWS_PER_COMMIT = 3000;

    enum Job {
        /** Stages rows, says so, and commits once its standard input ends. */
        HOLD,
        /** Commits the next numbers, spread over three days, again and again, and says so each time. */
        COMMIT_FOREVER,
        /** Rotates, and moves to new master keys, again and again, and says so each time. */
        CHANGE_KEYS_FOREVER,
        /** Writes until that fails, then tries to commit all the same, and prints both errors. */
        OVERFLOW
    }

    private final Process process;
    private final BufferedReader output;

    private OtherProcess(Process process) {
        this.process = process;
        this.output = process.inputReader(UTF_8);
    }

    /** A limit of a few megabytes on the size of its files stands in for a full disk. */
    static OtherProcess start(Job job, Path home) throws IOException {
        return new OtherProcess(new ProcessBuilder(
                        Outside.program("sh").toString(),
                        "-c",
                        "ulimit -f 6000 && exec \"$@\"",
                        "sh",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-Djava.io.tmpdir=" + home,
                        "-cp",
                        System.getProperty("java.class.path"),
                        OtherProcess.class.getName(),
                        job.name(),
                        home.toString())
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start());
    }

    String readLine() throws IOException {
        return output.readLine();
    }

    int finish() throws IOException, InterruptedException {
        process.getOutputStream().close();
        return process.waitFor();
    }

    /** Kill -9. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    public static void main(String[] arguments) throws IOException {
        Vault vault = Samples.vault(Path.of(arguments[1]));
        switch (Job.valueOf(arguments[0])) {
            case HOLD -> hold(vault);
            case COMMIT_FOREVER -> commitForever(vault);
            case CHANGE_KEYS_FOREVER -> changeKeysForever(vault);
            case OVERFLOW -> overflow(vault);
        }
    }

    private static void hold(Vault vault) throws IOException {
        try (Transaction transaction = vault.begin(null)) {
            Samples.fill(transaction, 0, ROWS_PER_COMMIT);
            System.out.println("staged");
            System.in.transferTo(OutputStream.nullOutputStream());
            Samples.commit(transaction);
        }
    }

    private static void commitForever(Vault vault) {
        while (true) {
            try (Transaction transaction = vault.begin(null)) {
                RowWriter writer = transaction.newSink().writer(Samples.TABLE);
                long first = transaction.base().version() * ROWS_PER_COMMIT;
                for (long number = first; number < first + ROWS_PER_COMMIT; number++) {
                    Samples.write(writer, number % 3 * Samples.DAY_MICROS, number);
                }
                Samples.commit(transaction);
            }
            System.out.println("committed");
        }
    }

    private static void changeKeysForever(Vault vault) {
        while (true) {
            vault.keyChanges().rotate(List.of());
            vault.keyChanges()
                    .rewrap(new MasterKeyChoice(
                            Map.of(), "keystore:" + vault.snapshot().version()));
            System.out.println("changed");
        }
    }

    private static void overflow(Vault vault) {
        try (Transaction transaction = vault.begin(null)) {
            RowWriter writer = transaction.newSink().writer(Samples.TABLE);
            printFailure(() -> new Random(1).longs().forEach(noise -> Samples.write(writer, 0, noise)));
            printFailure(() -> Samples.commit(transaction));
        }
    }

    private static void printFailure(Runnable action) {
        try {
            action.run();
        } catch (TracevaultException e) {
            System.out.println(e.getMessage());
        }
    }
}
