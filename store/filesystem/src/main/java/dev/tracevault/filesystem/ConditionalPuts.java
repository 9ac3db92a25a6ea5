package dev.tracevault.filesystem;

import static org.apache.hadoop.fs.Options.CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE;
import static org.apache.hadoop.fs.Options.CreateFileOptionKeys.FS_OPTION_CREATE_CONDITIONAL_OVERWRITE_ETAG;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Path;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSDataOutputStreamBuilder;

/**
 * S3 put requests with {@code If-None-Match} or {@code If-Match}. An unmet condition throws
 * {@link FileAlreadyExistsException}.
 */
final class ConditionalPuts {
    private static final String NO_SUCH_VERSION = "\"" + "0".repeat(32) + "\"";

    private interface Put {
        void send() throws IOException;
    }

    private ConditionalPuts() {}

    static boolean areOffered(Path folder) throws IOException {
        return HadoopCalls.on(
                folder,
                (client, path) -> client.hasPathCapability(path, FS_OPTION_CREATE_CONDITIONAL_OVERWRITE)
                        && client.hasPathCapability(path, FS_OPTION_CREATE_CONDITIONAL_OVERWRITE_ETAG));
    }

    static boolean areEnforced(Path emptyFile) throws IOException {
        return isRefused(() -> create(emptyFile, new byte[0]))
                && isRefused(() -> replace(emptyFile, NO_SUCH_VERSION, new byte[0]));
    }

    static String versionOf(Path file) throws IOException {
        return HadoopCalls.on(file, (client, path) -> ((EtagSource) client.getFileStatus(path)).getEtag());
    }

    static void create(Path file, byte[] content) throws IOException {
        put(file, content, FS_OPTION_CREATE_CONDITIONAL_OVERWRITE, "true");
    }

    static void replace(Path file, String version, byte[] content) throws IOException {
        put(file, content, FS_OPTION_CREATE_CONDITIONAL_OVERWRITE_ETAG, version);
    }

    private static void put(Path file, byte[] content, String condition, String value) throws IOException {
        HadoopCalls.on(file, (client, path) -> {
            FSDataOutputStreamBuilder<?, ?> request = client.createFile(path);
            try (FSDataOutputStream out = request.must(condition, value).build()) {
                writeOrAbort(out, content);
            } catch (IOException e) {
                // The class is compared by name, as S3A is on the class path only at run time.
                if (e.getClass().getSimpleName().equals("RemoteFileChangedException")) {
                    throw new FileAlreadyExistsException(file.toString());
                }
                throw e;
            }
            return true;
        });
    }

    /**
     * Aborts after a failed write. Otherwise closing the stream would send the object with only part of its content.
     */
    private static void writeOrAbort(FSDataOutputStream out, byte[] content) throws IOException {
        try {
            out.write(content);
        } catch (IOException e) {
            out.abort();
            throw e;
        }
    }

    private static boolean isRefused(Put put) throws IOException {
        try {
            put.send();
            return false;
        } catch (FileAlreadyExistsException e) {
            return true;
        }
    }
}
