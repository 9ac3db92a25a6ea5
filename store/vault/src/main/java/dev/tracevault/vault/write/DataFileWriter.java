package dev.tracevault.vault.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tracevault.io.FileErrors;
import dev.tracevault.model.Table;
import dev.tracevault.vault.file.Arrival;
import dev.tracevault.vault.file.BlockDigests;
import dev.tracevault.vault.file.DataFile;
import dev.tracevault.vault.file.OrcFormat;
import dev.tracevault.vault.policy.PolicyHistory;
import dev.tracevault.vault.scan.Timestamps;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.Writer;
import org.jspecify.annotations.Nullable;

/** Writes one ORC file, and gathers the statistics and digests that the log records for it. Not thread-safe. */
final class DataFileWriter implements AutoCloseable {
    private static final int OUTPUT_BUFFER_BYTES = 64 << 10;

    private final Path file;
    private final Partition partition;
    private final FileChannel channel;
    private final BlockDigests digests;
    private final int policy;
    private final Writer orc;
    private final ColumnVector sensor;
    private final int endColumn;
    private long minTsMicros = Long.MAX_VALUE;
    private long maxTsMicros;
    private long maxEndMicros;

    private DataFileWriter(Path file, Partition partition, FileChannel channel, OrcFormat format, ColumnVector sensor)
            throws IOException {
        this.file = file;
        this.partition = partition;
        this.channel = channel;
        this.digests = new BlockDigests(Channels.newOutputStream(channel), BlockDigests.BLOCK_BYTES);
        PolicyHistory policies = format.policies();
        this.policy = policies.currentNumber();
        this.orc = format.newWriter(
                file, new BufferedOutputStream(digests, OUTPUT_BUFFER_BYTES), partition.table(), policies.current());
        this.sensor = sensor;
        this.endColumn = partition.table().endTime().orElse(Table.TS).index();
    }

    static DataFileWriter create(Path file, Partition partition, OrcFormat format, @Nullable String sensor) {
        try {
            FileChannel channel = FileChannel.open(file, CREATE_NEW, WRITE);
            try {
                return new DataFileWriter(file, partition, channel, format, constant(sensor));
            } catch (IOException | RuntimeException e) {
                channel.close();
                throw e;
            }
        } catch (IOException e) {
            throw FileErrors.cannot("write", file, e);
        }
    }

    Partition partition() {
        return partition;
    }

    void write(RowBatch rows) {
        VectorizedRowBatch batch = rows.toHive(sensor);
        widenTimeRange(batch);
        try {
            orc.addRowBatch(batch);
        } catch (IOException e) {
            throw FileErrors.cannot("write", file, e);
        }
    }

    /** Completes the file and syncs it. */
    DataFile finish() {
        try {
            orc.close();
            channel.force(true);
            return new DataFile(
                    partition.table().name(),
                    partition.day(),
                    partition.pathOf(file.getFileName().toString()),
                    orc.getNumberOfRows(),
                    channel.size(),
                    orc.getStripes().size(),
                    minTsMicros,
                    maxTsMicros,
                    Math.max(maxTsMicros, maxEndMicros),
                    BlockDigests.BLOCK_BYTES,
                    digests.finish(),
                    policy,
                    "",
                    Arrival.NONE);
        } catch (IOException e) {
            throw FileErrors.cannot("write", file, e);
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw FileErrors.cannot("close", file, e);
        }
    }

    private void widenTimeRange(VectorizedRowBatch batch) {
        TimestampColumnVector starts = (TimestampColumnVector) batch.cols[Table.TS.index()];
        TimestampColumnVector ends = (TimestampColumnVector) batch.cols[endColumn];
        for (int row = 0; row < batch.size; row++) {
            long tsMicros = Timestamps.micros(starts, row);
            minTsMicros = Math.min(minTsMicros, tsMicros);
            maxTsMicros = Math.max(maxTsMicros, tsMicros);
            if (!ends.isNull[row]) {
                maxEndMicros = Math.max(maxEndMicros, Timestamps.micros(ends, row));
            }
        }
    }

    private static ColumnVector constant(@Nullable String text) {
        BytesColumnVector vector = new BytesColumnVector(1);
        if (text == null) {
            vector.fillWithNulls();
        } else {
            vector.initBuffer();
            vector.fill(text.getBytes(UTF_8));
        }
        return vector;
    }
}
