package dev.tracevault.seal.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.filesystem.RandomInput;
import dev.tracevault.seal.internal.files.ConversionJob;
import dev.tracevault.seal.internal.files.OutputTarget;
import dev.tracevault.seal.internal.files.Sealing;
import dev.tracevault.seal.internal.files.Unsealing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SealRoundTripTest {
    /** Two and a half segments. */
    private static final int PART_BYTES = 640 << 10;

    private static final int SEGMENT = GcmCipher.SEGMENT_BYTES - 16;
    private static final int FIRST_SEGMENT = SEGMENT - 40;

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(SealCipher.class)
    void holdsOnEachSideOfEveryBoundary(SealCipher cipher) throws IOException {
        int[] boundaries = {
            1, 16, 4096, FIRST_SEGMENT, FIRST_SEGMENT + SEGMENT, PART_BYTES, PART_BYTES + FIRST_SEGMENT, 2 * PART_BYTES
        };
        for (int boundary : boundaries) {
            for (int length = boundary - 1; length <= boundary + 1; length++) {
                for (int threads = 1; threads <= 3; threads++) {
                    assertRoundTrip(length, new SealOptions(cipher, false, PART_BYTES, threads));
                }
                assertRoundTrip(length, new SealOptions(cipher, true, PART_BYTES, 2));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 1})
    void holdsAroundAPartOfTheRealSize(int excess) throws IOException {
        assertRoundTrip(SealOptions.PART_BYTES + excess, SealOptions.standard());
    }

    @Test
    void progressOfACompressedFileIsMeasuredAgainstItsSize() throws IOException {
        SealOptions compressed = new SealOptions(SealCipher.AES_256_GCM, true, SealOptions.PART_BYTES, 1);
        Path sealed = Files.write(folder.resolve("sealed"), SealedSamples.seal(new byte[1 << 20], compressed));
        ConversionJob job = new ConversionJob(new Unsealing(SealedSamples.RING), 1);

        job.run(sealed, new OutputTarget.ToStream(Destination.NOWHERE));

        assertThat(job.doneBytes()).isEqualTo(Files.size(sealed));
    }

    @Test
    void aRangeReadsOnlyItsParts() throws IOException {
        byte[] plain = SealedSamples.plain(100_000);
        AtomicLong read = new AtomicLong();
        byte[] sealed = SealedSamples.seal(plain, new SealOptions(SealCipher.AES_256_GCM, false, 4096, 2));
        ByteArrayOutputStream out = new ByteArrayOutputStream();

        try (SealedFile file = SealedFile.open(SealedSamples.inMemory(sealed, read::addAndGet), SealedSamples.RING)) {
            file.unseal(40_000, 6000, Destination.of(out), 2, bytes -> {});
        }

        assertThat(out.toByteArray()).isEqualTo(Arrays.copyOfRange(plain, 40_000, 46_000));
        assertThat(read).hasValueBetween(3 * 4096, 3 * 4096 + 1200);
    }

    @Test
    void compressionShrinksAndNothingRepeats() throws IOException {
        SealOptions options = new SealOptions(SealCipher.AES_CBC, true, 65_536, 1);
        byte[] sealed = SealedSamples.seal(new byte[1 << 20], options);

        assertThat(sealed.length).isLessThan(4000);
        assertThat(sealed).isNotEqualTo(SealedSamples.seal(new byte[1 << 20], options));
    }

    @Test
    void aFileThatChangesIsNotSealed() throws IOException {
        Path in = Files.write(folder.resolve("in"), SealedSamples.plain(5000));
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        Sealing sealing = new Sealing(() -> SealedSamples.KEY, SealOptions.standard());

        assertThatThrownBy(() -> sealing.convert(
                        in, Destination.of(out), 1, bytes -> in.toFile().setLastModified(0)))
                .hasMessageContaining("changed while");
        assertThatThrownBy(() -> SealedSamples.unsealAsStream(out.toByteArray(), 1))
                .isInstanceOf(SealDamageException.class);
    }

    /** The output of each way of sealing is read by the other way of unsealing. */
    private void assertRoundTrip(int length, SealOptions options) throws IOException {
        byte[] plain = SealedSamples.plain(length);
        Path in = Files.write(folder.resolve("in"), plain);
        Path sealed = folder.resolve("sealed");
        Path out = folder.resolve("out");

        new ConversionJob(new Sealing(() -> SealedSamples.KEY, options), options.threads())
                .run(in, new OutputTarget.ToPath(sealed, true));
        assertThat(Arrays.mismatch(SealedSamples.unsealAsStream(Files.readAllBytes(sealed), options.threads()), plain))
                .as("%d bytes, %s", length, options)
                .isEqualTo(-1);

        Files.write(sealed, SealedSamples.seal(plain, options));
        new ConversionJob(new Unsealing(SealedSamples.RING), options.threads())
                .run(sealed, new OutputTarget.ToPath(out, true));
        assertThat(Files.mismatch(in, out)).as("%d bytes, %s", length, options).isEqualTo(-1);
    }

    @Test
    void aPartThatTheStorageFailedToGiveIsAskedForAgain() throws IOException {
        byte[] plain = SealedSamples.plain(100);
        AtomicBoolean isDown = new AtomicBoolean();
        RandomInput stored = SealedSamples.inMemory(SealedSamples.seal(plain, SealOptions.standard()), count -> {});
        RandomInput flaky = new RandomInput() {
            @Override
            public long size() {
                return stored.size();
            }

            @Override
            public void readFully(long position, byte[] into, int offset, int length) throws IOException {
                if (isDown.getAndSet(false)) {
                    throw new IOException("the storage is down");
                }
                stored.readFully(position, into, offset, length);
            }

            @Override
            public void close() {}
        };
        try (PartCache cache = new PartCache(SealedFile.open(flaky, SealedSamples.RING), 1)) {
            isDown.set(true);
            assertThatThrownBy(() -> cache.read(0, 100)).hasMessage("the storage is down");
            assertThat(cache.read(0, 100)).isEqualTo(plain);
        }
    }

    @Test
    void aLogTakesOnlyBlocksThatItCanGiveBack(@TempDir Path folder) throws IOException {
        try (SealedLog.Writer log = new SealedLog.Writer(folder.resolve("log"), SealedSamples.KEY)) {
            for (int length : new int[] {0, SealedLog.MAX_BLOCK_BYTES + 1}) {
                assertThatThrownBy(() -> log.append(new byte[length])).isInstanceOf(IllegalArgumentException.class);
            }
            assertThat(log.size()).isZero();
        }
    }
}
