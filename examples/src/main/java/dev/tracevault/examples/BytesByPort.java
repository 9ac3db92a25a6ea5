package dev.tracevault.examples;

import dev.tracevault.cluster.CaptureInputFormat;
import dev.tracevault.cluster.PacketWritable;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;

/** A MapReduce job that totals the bytes sent to each port. Arguments: CAPTURES OUTPUT_FOLDER. */
public final class BytesByPort {
    private BytesByPort() {}

    public static final class PortAndBytes extends Mapper<LongWritable, PacketWritable, IntWritable, LongWritable> {
        @Override
        protected void map(LongWritable offset, PacketWritable packet, Context context)
                throws IOException, InterruptedException {
            if (packet.dstPort() != PacketWritable.NONE) {
                context.write(new IntWritable(packet.dstPort()), new LongWritable(packet.wireBytes()));
            }
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException, ClassNotFoundException {
        Job job = Job.getInstance();
        job.setJarByClass(BytesByPort.class);
        job.setInputFormatClass(CaptureInputFormat.class);
        job.setMapperClass(PortAndBytes.class);
        job.setCombinerClass(LongSumReducer.class);
        job.setReducerClass(LongSumReducer.class);
        job.setOutputKeyClass(IntWritable.class);
        job.setOutputValueClass(LongWritable.class);
        FileInputFormat.addInputPath(job, new Path(arguments[0]));
        FileOutputFormat.setOutputPath(job, new Path(arguments[1]));
        if (!job.waitForCompletion(true)) {
            throw new IOException("the job failed; its log says why");
        }
    }
}
