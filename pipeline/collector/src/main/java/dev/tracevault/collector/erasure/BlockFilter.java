package dev.tracevault.collector.erasure;

/** Takes records out of the blocks of one folder's sealed logs. It is given the blocks in the order they were written. */
abstract class BlockFilter {
    /** How many records have been taken out or cut down so far. */
    long records;

    /** Whether a record that is forgotten had to stay, because the collector would otherwise read a file again. */
    boolean hasKeptPosition;

    /** Returns what is left of the block, which may be no bytes at all. */
    abstract byte[] filter(byte[] block);
}
