package dev.tracevault.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.keys.AwsKmsKeyProvider;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.EncryptionAlgorithm;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;

/** Writes an ORC file whose one column is encrypted under a KMS key, and reads it. Arguments: FILE KMS_KEY ADDRESS. */
public final class EncryptOrcWithAwsKms {
    private static final TypeDescription SCHEMA = TypeDescription.fromString("struct<ip:string>");

    private EncryptOrcWithAwsKms() {}

    public static void main(String[] arguments) throws IOException {
        Path file = new Path(arguments[0]);
        write(file, arguments[1], arguments[2]);
        System.out.println(readFirst(file));
    }

    private static void write(Path file, String kmsKey, String address) throws IOException {
        OrcFile.WriterOptions options = OrcFile.writerOptions(new Configuration())
                .setSchema(SCHEMA)
                .encrypt("addresses:ip")
                .setKeyProvider(new AwsKmsKeyProvider().addKey("addresses", kmsKey, EncryptionAlgorithm.AES_CTR_256));
        VectorizedRowBatch batch = SCHEMA.createRowBatch();
        ((BytesColumnVector) batch.cols[0]).setVal(batch.size++, address.getBytes(UTF_8));
        try (Writer writer = OrcFile.createWriter(file, options)) {
            writer.addRowBatch(batch);
        }
    }

    /** The file names its KMS key, so a reader adds none. */
    private static String readFirst(Path file) throws IOException {
        OrcFile.ReaderOptions options =
                OrcFile.readerOptions(new Configuration()).setKeyProvider(new AwsKmsKeyProvider());
        VectorizedRowBatch batch = SCHEMA.createRowBatch();
        try (Reader reader = OrcFile.createReader(file, options);
                RecordReader rows = reader.rows()) {
            rows.nextBatch(batch);
        }
        return ((BytesColumnVector) batch.cols[0]).toString(0);
    }
}
