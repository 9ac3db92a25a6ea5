package dev.tracevault.cluster.internal.formats;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.model.Digests;
import dev.tracevault.seal.internal.SealedHeader;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** A file's stored bytes, still sealed or compressed, opened with a job's own settings. */
record StoredFile(Path path, long size, long modifiedMillis, FSDataInputStream stream) implements RandomInput {
    private static final int FINGERPRINTED_BYTES = 16 << 10;

    static StoredFile open(Path file, Configuration settings) throws IOException {
        FileSystem system = file.getFileSystem(settings);
        FileStatus status = system.getFileStatus(file);
        return new StoredFile(
                system.makeQualified(file), status.getLen(), status.getModificationTime(), system.open(file));
    }

    static IOException cannotRead(Path file, IOException cause) {
        return new IOException("cannot read " + file + ": " + cause.getMessage(), cause);
    }

    /** Identifies this version of the file by its size, its modification time and the bytes at both ends. */
    String fingerprint() throws IOException {
        int count = (int) Math.min(size, FINGERPRINTED_BYTES);
        return size + " " + modifiedMillis + " " + Digests.sha256Hex(read(0, count))
                + Digests.sha256Hex(read(size - count, count));
    }

    boolean isSealed() throws IOException {
        return SealedHeader.isAtStartOf(read(0, (int) Math.min(size, SealedHeader.MAGIC_BYTES)));
    }

    /** Seeks, since a positioned read would cost a new request to HDFS or S3 each time. */
    @Override
    public synchronized void readFully(long position, byte[] into, int offset, int length) throws IOException {
        if (stream.getPos() != position) {
            stream.seek(position);
        }
        stream.readFully(into, offset, length);
    }

    @Override
    public void close() throws IOException {
        stream.close();
    }
}
