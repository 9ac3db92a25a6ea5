package dev.tracevault.ingest.nfdump;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tracevault.ingest.input.ContentStream;
import dev.tracevault.ingest.input.Input;
import dev.tracevault.ingest.input.InputFinder;
import dev.tracevault.ingest.input.PinnedFile;
import dev.tracevault.model.Content;
import dev.tracevault.model.Source;
import dev.tracevault.netflow.NfdumpFlows;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A binary file of nfcapd's. Its layout changes with nfdump's releases, so nfdump is run to print it as JSON. */
public final class NfcapdFile {
    public static final String KIND = "nfdump-binary";

    private static final short MAGIC = (short) 0xA50C;
    private static final int LATEST_LAYOUT = 3;

    // Where the seconds since 1970 are: of the first flow in layout 1, and of the file's creation in layout 2.
    private static final int FIRST_SEEN_OFFSET = 260;
    private static final int CREATED_OFFSET = 8;

    private static final int MAX_MESSAGE_BYTES = 1024;

    /** nfdump exits with 0 even if it could not read the file, so its messages must be judged. */
    private static final Pattern FAILURE =
            Pattern.compile("(?i)error|corrupt|fail|bad |short|unexpected|unknown|skip|not |can't");

    private NfcapdFile() {}

    public static boolean matches(byte[] head) {
        ByteBuffer header = ByteBuffer.wrap(head).order(ByteOrder.LITTLE_ENDIAN);
        return head.length >= 4
                && header.getShort(0) == MAGIC
                && header.getShort(2) >= 1
                && header.getShort(2) <= LATEST_LAYOUT;
    }

    /** A time from the header that puts a collector's files in order; 0 if there is none. */
    public static long startMicros(byte[] head) {
        ByteBuffer header = ByteBuffer.wrap(head).order(ByteOrder.LITTLE_ENDIAN);
        int offset = header.getShort(2) == 1 ? FIRST_SEEN_OFFSET : CREATED_OFFSET;
        return head.length < offset + Integer.BYTES
                ? 0
                : TimeUnit.SECONDS.toMicros(Integer.toUnsignedLong(header.getInt(offset)));
    }

    /** Decodes the whole file, and tells the source where it ends. The times that {@code flows} gets are in UTC. */
    public static void read(Input input, Content content, Source source, NfdumpFlows flows) {
        if (source.startOffset() > 0) {
            source.end(
                    source.startOffset(),
                    "the vault holds a part of it, and nfdump cannot start in the middle; ingest it with --replace");
            return;
        }
        try {
            Optional<Path> plain = input.file().flatMap(PinnedFile::localPath);
            if (plain.isPresent() && isPlain(plain.get())) {
                run(new ProcessBuilder(), plain.get().toAbsolutePath(), content.size(), source, flows);
                return;
            }
            ContentStream bytes = new ContentStream(content);
            try (MemoryFile copy = MemoryFile.of(bytes)) {
                ProcessBuilder builder =
                        new ProcessBuilder().redirectInput(copy.path().toFile());
                run(builder, Path.of("/dev/stdin"), bytes.position(), source, flows);
            }
        } catch (IOException e) {
            source.end(0, InputFinder.explain(e));
        }
    }

    /** Whether the file on disk is neither sealed nor compressed. */
    private static boolean isPlain(Path file) throws IOException {
        try (InputStream stored = Files.newInputStream(file)) {
            return matches(stored.readNBytes(4));
        }
    }

    private static void run(ProcessBuilder builder, Path file, long size, Source source, NfdumpFlows flows)
            throws IOException {
        builder.command("nfdump", "-r", file.toString(), "-o", "json");
        // The passphrase of the keystore, for one, is none of nfdump's business.
        builder.environment().keySet().removeIf(name -> !name.matches("PATH|(DY)?LD_LIBRARY_PATH"));
        builder.environment().put("TZ", "UTC");
        Process nfdump;
        try {
            nfdump = builder.start();
        } catch (IOException e) {
            throw new IOException(
                    "it is a file of nfcapd's, and the program nfdump cannot be started; install nfdump, as with"
                            + " 'apt install nfdump', and put it on the PATH",
                    e);
        }
        String damage;
        try (InputStream json = new BufferedInputStream(nfdump.getInputStream())) {
            CompletableFuture<String> messages = CompletableFuture.supplyAsync(
                    () -> messagesOf(nfdump), task -> new Thread(task, "nfdump-messages").start());
            decode(json, source, flows);
            if (source.damage() == null) {
                int status = nfdump.waitFor();
                damage = judge(status, messages.join(), source);
            } else {
                damage = "what nfdump printed of it cannot be read: " + source.damage();
            }
        } catch (IOException e) {
            damage = InputFinder.explain(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } finally {
            nfdump.destroyForcibly();
        }
        source.end(damage != null && source.records() == 0 ? 0 : size, damage);
    }

    private static void decode(InputStream json, Source source, NfdumpFlows flows) throws IOException {
        json.mark(Input.HEAD_BYTES);
        boolean hasFlows = new String(json.readNBytes(Input.HEAD_BYTES), ISO_8859_1).contains("{");
        json.reset();
        if (!hasFlows) {
            json.transferTo(OutputStream.nullOutputStream());
            return;
        }
        Content printed = new Content() {
            @Override
            public long size() {
                return UNKNOWN_SIZE;
            }

            @Override
            public int read(long position, byte[] into, int offset, int length) throws IOException {
                return json.read(into, offset, length);
            }
        };
        NfdumpExport.ofJsonArray().read(printed, source, flows);
    }

    /** Returns the damage, if nfdump's ending shows any. */
    private static @Nullable String judge(int status, String messages, Source source) {
        if (status != 0 || FAILURE.matcher(messages).find()) {
            return "nfdump could not read all of it, so it is cut short, damaged or from a newer nfdump: "
                    + (messages.isEmpty() ? "exit status " + status : messages);
        }
        if (!messages.isEmpty()) {
            source.hint("nfdump said: " + messages);
        }
        return null;
    }

    private static String messagesOf(Process nfdump) {
        try (InputStream errors = nfdump.getErrorStream()) {
            String first = new String(errors.readNBytes(MAX_MESSAGE_BYTES), ISO_8859_1);
            errors.transferTo(OutputStream.nullOutputStream());
            return first.lines().filter(line -> !line.isBlank()).distinct().collect(Collectors.joining("; "));
        } catch (IOException e) {
            return "its messages could not be read";
        }
    }
}
