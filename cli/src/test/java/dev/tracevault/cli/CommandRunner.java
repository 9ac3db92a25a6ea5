package dev.tracevault.cli;

import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Runs many commands in one other JVM, whose working folder the test chooses. Relative paths then work as they do for
 * a user, and Java starts only once.
 */
final class CommandRunner implements AutoCloseable {
    private final Process process;
    private final ObjectOutputStream requests;
    private final ObjectInputStream replies;

    CommandRunner(Path workingFolder) throws IOException {
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xlog:disable",
                        "-XX:TieredStopAtLevel=1",
                        "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
                        "-cp",
                        System.getProperty("java.class.path"),
                        CommandRunner.class.getName())
                .directory(workingFolder.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        requests = new ObjectOutputStream(process.getOutputStream());
        replies = new ObjectInputStream(process.getInputStream());
    }

    Outcome run(Map<String, String> environment, List<String> arguments) throws IOException, ClassNotFoundException {
        requests.writeObject(Map.copyOf(environment));
        requests.writeObject(arguments.toArray(String[]::new));
        requests.flush();
        return new Outcome(replies.readInt(), (String) replies.readObject(), (String) replies.readObject());
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    /** The other JVM's side. It ends when the test closes its standard input, or kills it. */
    @SuppressWarnings("unchecked")
    public static void main(String[] unused) throws IOException, ClassNotFoundException {
        ObjectOutputStream replies = new ObjectOutputStream(System.out);
        replies.flush();
        ObjectInputStream requests = new ObjectInputStream(System.in);
        while (true) {
            Map<String, String> environment = (Map<String, String>) requests.readObject();
            Outcome outcome = Outcome.of(environment, new byte[0], (String[]) requests.readObject());
            replies.writeInt(outcome.status());
            replies.writeObject(outcome.out());
            replies.writeObject(outcome.err());
            replies.flush();
        }
    }
}
