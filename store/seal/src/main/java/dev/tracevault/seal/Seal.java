package dev.tracevault.seal;

import dev.tracevault.filesystem.BulkInputStream;
import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.MasterKeys;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.PartCache;
import dev.tracevault.seal.internal.Parts;
import dev.tracevault.seal.internal.SealOptions;
import dev.tracevault.seal.internal.SealedFile;
import dev.tracevault.seal.internal.SealedWriter;
import dev.tracevault.seal.internal.SealingKey;
import dev.tracevault.seal.internal.SealingStream;
import dev.tracevault.seal.internal.UnsealingStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Seals and unseals data on every core, in the format of {@code tracevault seal}. Immutable and thread-safe.
 *
 * <p>Reading gives only bytes that have been authenticated, and throws {@link WrongKeyException} or {@link
 * DamagedFileException} otherwise. A stream cannot know that its end was cut off until it gets there, so read it to the
 * end before you rely on what came first. Closing a stream or channel closes the one beneath it.
 *
 * <pre>{@code
 * Seal seal = Seal.withMasterKey("aws-kms://alias/evidence");
 * try (OutputStream out = seal.newSealingStream(Files.newOutputStream(sealed))) {
 *     Files.copy(plain, out);
 * }
 * }</pre>
 */
public final class Seal {
    private interface KeyMaker {
        SealingKey make() throws IOException;
    }

    private final KeyMaker maker;
    private final KeyRing ring;
    private final SealOptions options;

    private Seal(KeyMaker maker, KeyRing ring, SealOptions options) {
        this.maker = maker;
        this.ring = ring;
        this.options = options;
    }

    /** Uses a master key, such as {@code keystore:}, {@code aws-kms://...} or {@code kms://...}, and unseals with no other. */
    public static Seal withMasterKey(String uri) {
        return withMasterKey(uri, Keystore.defaultPath(System.getenv()));
    }

    /** Uses this keystore, which must have no passphrase. Sealing creates it if need be. */
    public static Seal withKeystore(Path keystore) {
        return withMasterKey(MasterKeys.KEYSTORE, keystore);
    }

    public static Seal withPassphrase(String passphrase) {
        if (passphrase.isEmpty()) {
            throw new IllegalArgumentException("the passphrase is empty");
        }
        return new Seal(
                () -> SealingKey.ofPassphrase(passphrase),
                KeyRing.ofPassphrase(() -> Optional.of(passphrase)),
                SealOptions.standard());
    }

    private static Seal withMasterKey(String uri, Path keystoreFile) {
        Keystore keystore = Keystore.at(keystoreFile);
        KeyMaker maker = () -> {
            try {
                return SealingKey.ofMasterKey(uri, keystore);
            } catch (TracevaultException e) {
                throw new IOException(e.getMessage(), e);
            }
        };
        return new Seal(maker, KeyRing.ofMasterKey(uri, keystore), SealOptions.standard());
    }

    /** Returns a copy that also compresses with zstd when it seals. */
    public Seal compressed() {
        return new Seal(maker, ring, new SealOptions(options.cipher(), true, options.partBytes(), options.threads()));
    }

    /** Closing the stream completes the sealed file with whatever was written, so discard the file if writing failed. */
    public OutputStream newSealingStream(OutputStream sealed) throws IOException {
        return new SealingStream(
                new SealedWriter(
                        Parts.create(maker.make(), options), Destination.of(sealed), options.threads(), bytes -> {}),
                sealed);
    }

    public InputStream newUnsealingStream(InputStream sealed) throws IOException {
        InputStream plain = PublicExceptions.translating(() -> UnsealingStream.open(sealed, ring, options.threads()));
        return new BulkInputStream() {
            @Override
            protected int readSome(byte[] into, int offset, int length) throws IOException {
                return PublicExceptions.translating(() -> plain.read(into, offset, length));
            }

            @Override
            public void close() throws IOException {
                plain.close();
            }
        };
    }

    /** A read-only channel that decrypts just the parts that are read. */
    public SeekableByteChannel newUnsealingChannel(SeekableByteChannel sealed) throws IOException {
        SealedFile file = PublicExceptions.translating(() -> SealedFile.open(RandomInput.of(sealed), ring));
        return new UnsealingChannel(new PartCache(file, options.threads()));
    }
}
