package dev.tracevault.cluster.internal.formats;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** The records from one mark up to another, in the file as it was when it had this stamp. */
public final class IndexedSplit extends FileSplit {
    Mark from = Mark.START;
    Mark to = Mark.END;
    String stamp = "";

    /** For Hadoop, which then calls {@link #readFields}. */
    public IndexedSplit() {}

    IndexedSplit(Path file, long fileBytes, String stamp, Mark from, Mark to, String[] hosts) {
        super(file, from.offset(), Math.min(to.offset(), fileBytes) - from.offset(), hosts);
        this.stamp = stamp;
        this.from = from;
        this.to = to;
    }

    @Override
    public void write(DataOutput out) throws IOException {
        super.write(out);
        Text.writeString(out, stamp);
        for (Mark mark : List.of(from, to)) {
            out.writeLong(mark.offset());
            Text.writeString(out, mark.state());
        }
    }

    @Override
    public void readFields(DataInput in) throws IOException {
        super.readFields(in);
        stamp = Text.readString(in);
        from = new Mark(in.readLong(), Text.readString(in));
        to = new Mark(in.readLong(), Text.readString(in));
    }
}
