package dev.tracevault.seal.internal;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.io.DurableFiles;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A sealed file that grows a block at a time, and is readable after a crash up to its last whole block. It has the
 * usual header, then one part of any size for each block, and no index.
 */
public final class SealedLog {
    public static final int MAX_BLOCK_BYTES = SealOptions.PART_BYTES;

    private SealedLog() {}

    /** Appends blocks to a new log. Not thread-safe. */
    public static final class Writer implements Closeable {
        private final FileChannel channel;
        private final Parts parts;
        private long blocks;
        private long size;

        public Writer(Path file, SealingKey key) throws IOException {
            this.parts = Parts.create(key, SealOptions.standard());
            this.channel = FileChannel.open(
                    file,
                    Set.of(StandardOpenOption.CREATE, StandardOpenOption.TRUNCATE_EXISTING, StandardOpenOption.WRITE),
                    DurableFiles.PRIVATE_FILE);
        }

        /** After a failure, such as a full disk, the file is as it was and the block may be appended again. */
        public void append(byte[] block) throws IOException {
            if (block.length == 0 || block.length > MAX_BLOCK_BYTES) {
                throw new IllegalArgumentException("a block of " + block.length + " bytes could not be read back");
            }
            Buffer stored = new Buffer(parts.maxStoredBytes(block.length));
            if (blocks == 0) {
                stored.write(parts.header().bytes());
            }
            parts.encrypt(blocks, new ByteArrayInputStream(block), block.length, stored);
            try {
                for (ByteBuffer rest = ByteBuffer.wrap(stored.array(), 0, stored.size()); rest.hasRemaining(); ) {
                    channel.write(rest, size + rest.position());
                }
            } catch (IOException e) {
                channel.truncate(size);
                throw e;
            }
            blocks++;
            size += stored.size();
        }

        public long size() {
            return size;
        }

        public void sync() throws IOException {
            channel.force(true);
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }

    /** Reads blocks, even from a log that is still being written. Not thread-safe. */
    public static final class Reader implements Closeable {
        private final FileChannel channel;
        private final KeyRing keys;
        private @Nullable Parts parts;
        private long blocks;
        private long position;

        public Reader(Path file, KeyRing keys) throws IOException {
            this.channel = FileChannel.open(file);
            this.keys = keys;
        }

        /**
         * Returns the next block, or null if no further whole block lies within the file's first {@code size} bytes.
         */
        public byte @Nullable [] next(long size) throws IOException {
            if (position + Integer.BYTES > size) {
                return null;
            }
            RandomInput file = RandomInput.of(channel);
            if (parts == null) {
                parts = Parts.read(file.streamFrom(0), keys);
                position = parts.header().length();
                return next(size);
            }
            int length = ByteBuffer.wrap(file.read(position, Integer.BYTES)).getInt();
            parts.checkLength(blocks, length);
            if (position + Integer.BYTES + length > size) {
                return null;
            }
            Buffer block = new Buffer(length);
            parts.open(blocks, file.streamFrom(position + Integer.BYTES), length, block);
            blocks++;
            position += Integer.BYTES + length;
            return block.toByteArray();
        }

        /** Where the last block that was read ends. */
        public long position() {
            return position;
        }

        @Override
        public void close() throws IOException {
            channel.close();
        }
    }
}
