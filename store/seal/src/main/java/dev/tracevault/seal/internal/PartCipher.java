package dev.tracevault.seal.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.GeneralSecurityException;

/** Authenticated encryption of one part at a time, each with fresh randomness. Thread-safe. */
interface PartCipher {
    int sealedBytes(int plainBytes);

    void seal(byte[] associatedData, InputStream plain, int length, OutputStream out)
            throws IOException, GeneralSecurityException;

    /** Decrypts a part, and writes only bytes that have been authenticated. */
    void open(byte[] associatedData, InputStream sealed, int length, OutputStream out)
            throws IOException, GeneralSecurityException;
}
