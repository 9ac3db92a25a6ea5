package dev.tracevault.vault.file;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.model.Digests;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.function.LongConsumer;

/**
 * Reads a committed file, and returns bytes only after their block has matched its digest in the log. Not thread-safe.
 */
public final class CheckedFile {
    /** Neighbouring blocks are fetched together, which saves requests to a remote store. */
    private static final int MAX_FETCH_BYTES = 8 << 20;

    private final RandomInput input;
    private final DataFile file;
    private final MessageDigest digest = Digests.sha256();

    /**
     * Caches the last block that was read only in part. Neighbouring columns share blocks, and a small file is a single
     * block.
     */
    private byte[] kept = {};

    private int keptIndex = -1;

    public CheckedFile(RandomInput input, DataFile file) {
        if (input.size() != file.bytes()) {
            throw new TracevaultException(
                    "it has " + input.size() + " bytes, but " + file.bytes() + " were committed; " + DataFile.ADVICE);
        }
        this.input = input;
        this.file = file;
    }

    long size() {
        return file.bytes();
    }

    /** May read fewer bytes than asked. Returns -1 at the end of the file. */
    int read(long position, byte[] into, int offset, int length) throws IOException {
        if (position >= size()) {
            return -1;
        }
        int index = (int) (position / file.blockBytes());
        int skipped = (int) (position % file.blockBytes());
        int blockLength = lengthOf(index);
        if (skipped == 0 && length >= blockLength && blockLength < size()) {
            long wanted = Math.min(length, Math.max(blockLength, MAX_FETCH_BYTES));
            int count = (int) (wanted >= size() - position ? size() - position : wanted - wanted % file.blockBytes());
            readBlocks(index, into, offset, count);
            return count;
        }
        keep(index);
        int count = Math.min(length, blockLength - skipped);
        System.arraycopy(kept, skipped, into, offset, count);
        return count;
    }

    public void checkAll(LongConsumer progress) throws IOException {
        byte[] buffer = new byte[(int) Math.min(size(), Math.max(file.blockBytes(), 1 << 20))];
        for (long position = 0; position < size(); ) {
            int count = read(position, buffer, 0, buffer.length);
            position += count;
            progress.accept(count);
        }
    }

    private void keep(int index) throws IOException {
        if (index != keptIndex) {
            keptIndex = -1;
            if (kept.length == 0) {
                kept = new byte[lengthOf(0)];
            }
            readBlocks(index, kept, 0, lengthOf(index));
            keptIndex = index;
        }
    }

    private void readBlocks(int first, byte[] into, int offset, int length) throws IOException {
        input.readFully((long) first * file.blockBytes(), into, offset, length);
        for (int done = 0; done < length; done += file.blockBytes()) {
            check(first + done / file.blockBytes(), into, offset + done);
        }
    }

    private void check(int index, byte[] bytes, int offset) {
        long start = (long) index * file.blockBytes();
        digest.update(bytes, offset, lengthOf(index));
        if (!HexFormat.of()
                .formatHex(digest.digest())
                .equals(file.blockDigests().get(index))) {
            throw altered(start, lengthOf(index));
        }
    }

    static TracevaultException altered(long start, int length) {
        return new TracevaultException("bytes " + start + " to " + (start + length - 1)
                + " are not those that were committed; " + DataFile.ADVICE);
    }

    private int lengthOf(int index) {
        return (int) Math.min(file.blockBytes(), size() - (long) index * file.blockBytes());
    }
}
