package dev.tracevault.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.Argon2id;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.MasterKeys;
import dev.tracevault.keys.internal.VaultKeys;
import dev.tracevault.keys.internal.WrappedKey;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.KeyRing;
import dev.tracevault.seal.internal.Parts;
import dev.tracevault.seal.internal.SealCipher;
import dev.tracevault.seal.internal.SealDamageException;
import dev.tracevault.seal.internal.SealOptions;
import dev.tracevault.seal.internal.SealedFile;
import dev.tracevault.seal.internal.SealedLog;
import dev.tracevault.seal.internal.SealedWriter;
import dev.tracevault.seal.internal.SealingKey;
import dev.tracevault.seal.internal.UnsealingStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An input's first byte says what the rest is. Only the local keystore is ever asked for a key. */
class SealedFilesTest extends FuzzTarget {
    /** A sealed file or log, as stored. */
    private static final int STORED = 0;
    /** A header's JSON, which gets the right digest and a sound file's parts. */
    private static final int HEADER = 1;
    /** A vault's wrapped key. */
    private static final int WRAPPED_KEY = 2;
    /** Parts and an index, each after two bytes of length, which get sealed as they are. */
    private static final int FORGED = 3;

    private static final int FORGED_COMPRESSED = 4;

    private static final int PART_BYTES = 1024;
    private static final byte[] ORIGINAL = IntStream.range(0, 600)
            .mapToObj(Integer::toString)
            .reduce("", String::concat)
            .getBytes(UTF_8);
    private static final String PASSPHRASE = "correct horse";
    private static final Argon2id CHEAP = new Argon2id(128, 1, 1, "c2FsdHNhbHQ=");
    private static final Pattern COSTLY = Pattern.compile("memoryKib\\D*\\d{4}");
    private static final SealingKey KEY = new SealingKey(Map.of("argon2id", CHEAP.toJson()), CHEAP.keyOf(PASSPHRASE));
    private static final SecretKey FILE_KEY = SecretKey.generate();
    private static final UUID VAULT = new UUID(1, 2);

    private final Path log;
    private final Keystore keystore;
    private final SecretKey rawKey = SecretKey.generate();
    private final WrappedKey wrapped;
    private final VaultKeys vault;
    private final KeyRing ring;
    private final byte[] sound;

    SealedFilesTest() throws IOException {
        Path folder = Files.createTempDirectory("sealed-files");
        log = folder.resolve("log");
        keystore = Keystore.at(folder.resolve("keystore"));
        wrapped = WrappedKey.wrap(VAULT, "raw", List.of(rawKey), MasterKeys.KEYSTORE, keystore);
        vault = new VaultKeys(VAULT, () -> List.of(wrapped), keystore);
        ring = new KeyRing(keystore, MasterKeys.KEYSTORE, () -> Optional.of(PASSPHRASE), () -> Optional.of(vault));
        sound = seal(KEY, SealCipher.AES_256_GCM, false);
        Files.createFile(log);
        try (Stream<Path> files = Files.walk(folder)) {
            files.forEach(file -> file.toFile().deleteOnExit());
        }
    }

    @Override
    void parse(byte[] input) throws Exception {
        if (input.length == 0 || COSTLY.matcher(new String(input, ISO_8859_1)).find()) {
            return;
        }
        byte[] rest = Arrays.copyOfRange(input, 1, input.length);
        switch (input[0]) {
            case STORED -> {
                unsealOriginal(rest);
                readLog(rest);
            }
            case HEADER -> {
                int start = SealedBytes.header(jsonOf(sound)).length;
                unsealOriginal(join(SealedBytes.header(rest), Arrays.copyOfRange(sound, start, sound.length)));
            }
            case WRAPPED_KEY -> unwrap(rest);
            case FORGED, FORGED_COMPRESSED ->
                unseal(forge(rest, input[0] == FORGED_COMPRESSED), new ByteArrayOutputStream());
            default -> {}
        }
    }

    @Override
    List<byte[]> seeds() throws IOException {
        List<byte[]> seeds = new ArrayList<>();
        for (SealCipher cipher : SealCipher.values()) {
            seeds.add(tagged(STORED, seal(KEY, cipher, false)));
            seeds.add(tagged(STORED, seal(KEY, cipher, true)));
        }
        try (SealedLog.Writer writer = new SealedLog.Writer(log, KEY)) {
            writer.append(Arrays.copyOfRange(ORIGINAL, 0, 1));
            writer.append(Arrays.copyOfRange(ORIGINAL, 1, 50));
        }
        seeds.add(tagged(STORED, Files.readAllBytes(log)));
        seeds.add(tagged(HEADER, jsonOf(sound)));
        for (SealingKey key :
                List.of(SealingKey.ofVault(vault), SealingKey.ofMasterKey(MasterKeys.KEYSTORE, keystore))) {
            seeds.add(tagged(HEADER, jsonOf(seal(key, SealCipher.AES_CBC, true))));
        }
        for (String uri : List.of(MasterKeys.KEYSTORE, "aws-kms://alias/a", "kms://http@a.invalid;b.invalid:1/kms/a")) {
            Map<String, Object> json = new HashMap<>(wrapped.toJson());
            json.putAll(Map.of("format", 1, "masterKey", uri));
            seeds.add(tagged(WRAPPED_KEY, JsonObject.toBytes(json)));
        }
        seeds.add(tagged(FORGED, piecesOfOriginal(false)));
        seeds.add(tagged(FORGED_COMPRESSED, piecesOfOriginal(true)));
        return seeds;
    }

    /** Otherwise no forged input would get past authentication. */
    @Test
    void aFaithfulForgeryUnseals() throws Exception {
        for (boolean compressed : new boolean[] {false, true}) {
            assertThat(unseal(forge(piecesOfOriginal(compressed), compressed), new ByteArrayOutputStream()))
                    .hasValue(ORIGINAL);
        }
    }

    @Test
    void partsOfOtherSizesThanTheHeadersAreRefused() throws Exception {
        for (int first : new int[] {0, PART_BYTES - 1, PART_BYTES + 1}) {
            int second = PART_BYTES + 2 - first;
            byte[] index = indexOf(PART_BYTES + 2, SealedBytes.cbcLength(first), SealedBytes.cbcLength(second));
            assertRefused(new byte[first], new byte[second], index);
        }
    }

    @Test
    void anIndexWithNegativeLengthsOrSpareBytesIsRefused() throws Exception {
        int whole = SealedBytes.cbcLength(PART_BYTES);
        byte[] part = new byte[PART_BYTES];

        assertRefused(part, Arrays.copyOf(indexOf(PART_BYTES, whole), 13));
        byte[] backwards = forge(List.of(part, part, indexOf(2 * PART_BYTES, -5000, 2 * whole + 5000)), false);
        assertThatThrownBy(() -> SealedFile.open(new InMemory(ByteBuffer.wrap(backwards)), ring))
                .isInstanceOf(SealDamageException.class);
    }

    private void assertRefused(byte[]... pieces) throws Exception {
        assertThat(unseal(forge(List.of(pieces), false), new ByteArrayOutputStream()))
                .isEmpty();
    }

    private static byte[] indexOf(long plainBytes, int... lengths) {
        ByteBuffer index =
                ByteBuffer.allocate(Long.BYTES + Integer.BYTES * lengths.length).putLong(plainBytes);
        index.asIntBuffer().put(lengths);
        return index.array();
    }

    private void unsealOriginal(byte[] sealed) {
        ByteArrayOutputStream streamed = new ByteArrayOutputStream();
        unseal(sealed, streamed).ifPresent(whole -> assertThat(whole).isEqualTo(ORIGINAL));
        assertStartsTheOriginal(streamed);
    }

    /** Unseals the bytes both as a stream and as a file, and checks that the results agree. */
    private Optional<byte[]> unseal(byte[] sealed, ByteArrayOutputStream streamed) {
        byte[] fromStream;
        try (InputStream in = UnsealingStream.open(new ByteArrayInputStream(sealed), ring, 1)) {
            in.transferTo(streamed);
            fromStream = streamed.toByteArray();
        } catch (IOException refused) {
            fromStream = null;
        }
        byte[] fromFile;
        try (SealedFile file = SealedFile.open(new InMemory(ByteBuffer.wrap(sealed)), ring)) {
            ByteArrayOutputStream out = new ByteArrayOutputStream();
            file.unseal(0, file.size(), Destination.of(out), 1, bytes -> {});
            fromFile = out.toByteArray();
        } catch (IOException refused) {
            fromFile = null;
        }
        assertThat(fromStream).isEqualTo(fromFile);
        return Optional.ofNullable(fromFile);
    }

    private void readLog(byte[] stored) throws IOException {
        Files.write(log, stored);
        ByteArrayOutputStream blocks = new ByteArrayOutputStream();
        try (SealedLog.Reader reader = new SealedLog.Reader(log, ring)) {
            for (byte[] block = reader.next(stored.length); block != null; block = reader.next(stored.length)) {
                blocks.write(block);
            }
        } catch (IOException refused) {
            // The blocks before the damage still count.
        }
        assertStartsTheOriginal(blocks);
    }

    private void unwrap(byte[] json) {
        try {
            WrappedKey key = WrappedKey.fromJson(JsonObject.parse(json, "the key", 1));
            MasterKeys.resolve(key.masterKey(), keystore);
            if (MasterKeys.isLocal(key.masterKey())) {
                SecretKey newest = new VaultKeys(VAULT, () -> List.of(key), keystore).newest(key.name());
                assertThat(newest.id()).isEqualTo(rawKey.id());
            }
        } catch (TracevaultException refused) {
            // Refusing the input with a message is correct.
        }
    }

    private static void assertStartsTheOriginal(ByteArrayOutputStream read) {
        assertThat(Arrays.mismatch(read.toByteArray(), ORIGINAL)).isIn(-1, read.size());
    }

    private static byte[] forge(byte[] pieces, boolean compressed) throws Exception {
        List<byte[]> plain = new ArrayList<>();
        ByteBuffer in = ByteBuffer.wrap(pieces);
        while (in.remaining() >= Short.BYTES && plain.size() < 8) {
            byte[] piece = new byte[Math.min(in.getChar(), in.remaining())];
            in.get(piece);
            plain.add(piece);
        }
        return forge(plain, compressed);
    }

    private static byte[] forge(List<byte[]> plain, boolean compressed) throws Exception {
        Map<String, ?> header = Map.of(
                "format",
                1,
                "cipher",
                "aes-cbc",
                "zstd",
                compressed,
                "partBytes",
                PART_BYTES,
                "key",
                KEY.description(),
                "fileKey",
                KEY.key().wrapToText(FILE_KEY, "tracevault file key"));
        return SealedBytes.inCbc(JsonObject.toBytes(header), FILE_KEY.exposeBytes(), plain);
    }

    private static byte[] piecesOfOriginal(boolean compressed) {
        ByteBuffer pieces = ByteBuffer.allocate(2 * ORIGINAL.length);
        ByteBuffer index = ByteBuffer.allocate(16).putLong(ORIGINAL.length);
        for (int from = 0; from < ORIGINAL.length; from += PART_BYTES) {
            byte[] plain = Arrays.copyOfRange(ORIGINAL, from, Math.min(ORIGINAL.length, from + PART_BYTES));
            byte[] part = compressed ? Zstd.compress(plain) : plain;
            pieces.putChar((char) part.length).put(part);
            index.putInt(SealedBytes.cbcLength(part.length));
        }
        pieces.putChar((char) index.capacity()).put(index.array());
        return Arrays.copyOf(pieces.array(), pieces.position());
    }

    private static byte[] seal(SealingKey key, SealCipher cipher, boolean compressed) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Parts parts = Parts.create(key, new SealOptions(cipher, compressed, PART_BYTES, 1));
        try (SealedWriter writer = new SealedWriter(parts, Destination.of(out), 1, bytes -> {})) {
            writer.addAll(new ByteArrayInputStream(ORIGINAL));
            writer.finish();
        }
        return out.toByteArray();
    }

    private static byte[] jsonOf(byte[] sealed) {
        return Arrays.copyOfRange(sealed, 12, 12 + ByteBuffer.wrap(sealed).getInt(8));
    }

    private static byte[] tagged(int kind, byte[] rest) {
        return join(new byte[] {(byte) kind}, rest);
    }

    private static byte[] join(byte[] first, byte[] second) {
        return ByteBuffer.allocate(first.length + second.length)
                .put(first)
                .put(second)
                .array();
    }

    /** A read outside the bytes is a fault, as no reader should try one. */
    private record InMemory(ByteBuffer bytes) implements RandomInput {
        @Override
        public long size() {
            return bytes.limit();
        }

        @Override
        public void readFully(long position, byte[] into, int offset, int length) {
            bytes.get(Math.toIntExact(position), into, offset, length);
        }

        @Override
        public void close() {}
    }
}
