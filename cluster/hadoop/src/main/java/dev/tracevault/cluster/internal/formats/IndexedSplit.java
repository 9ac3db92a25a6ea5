package dev.tracevault.cluster.internal.formats;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** The records between two sync points. The fingerprint identifies the version of the file that was split. */
public final class IndexedSplit extends FileSplit {
    SyncPoint from = SyncPoint.START;
    SyncPoint to = SyncPoint.END;
    String fingerprint = "";

    /** Hadoop calls this constructor, and then {@link #readFields}. */
    public IndexedSplit() {}

    IndexedSplit(Path file, long fileBytes, String fingerprint, SyncPoint from, SyncPoint to, String[] hosts) {
        super(file, from.offset(), Math.min(to.offset(), fileBytes) - from.offset(), hosts);
        this.fingerprint = fingerprint;
        this.from = from;
        this.to = to;
    }

    @Override
    public void write(DataOutput out) throws IOException {
        super.write(out);
        Text.writeString(out, fingerprint);
        for (SyncPoint point : List.of(from, to)) {
            out.writeLong(point.offset());
            Text.writeString(out, point.state());
        }
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        super.readFields(in);
        fingerprint = Text.readString(in);
        from = new SyncPoint(in.readLong(), Text.readString(in));
        to = new SyncPoint(in.readLong(), Text.readString(in));
    }
}
