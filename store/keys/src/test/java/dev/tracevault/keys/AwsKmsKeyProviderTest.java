package dev.tracevault.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.orc.EncryptionAlgorithm.AES_CTR_128;
import static org.apache.orc.EncryptionAlgorithm.AES_CTR_256;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.keys.internal.AwsKmsKeyProviderFactory;
import dev.tracevault.testing.KmsProxy;
import dev.tracevault.testing.Moto;
import dev.tracevault.testing.Outside;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Random;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.CompressionKind;
import org.apache.orc.EncryptionAlgorithm;
import org.apache.orc.InMemoryKeystore;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class AwsKmsKeyProviderTest {
    private static final String ADDRESS = "192.0.2.7";

    @TempDir
    java.nio.file.Path folder;

    private final Configuration conf = new Configuration();
    private Moto moto;
    private Path file;

    @BeforeEach
    void start() throws Exception {
        moto = Moto.shared();
        file = new Path(folder.resolve("logins.orc").toUri());
    }

    @Test
    void theManualsExampleRunsAsPrinted() throws Exception {
        moto.createAlias("alias/evidence", moto.newKey(Moto.REGION));
        String manual = Files.readString(Outside.projectRoot().resolve("docs/how-to/kms.md"));
        String example = Pattern.compile("(?s)```java\n(.*?)```")
                .matcher(manual)
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        assertThat(example.lines()).hasSizeLessThanOrEqualTo(10);
        Files.writeString(folder.resolve("Example.java"), """
                import dev.tracevault.keys.AwsKmsKeyProvider;
                import org.apache.hadoop.conf.Configuration;
                import org.apache.hadoop.fs.Path;
                import org.apache.hadoop.hive.ql.exec.vector.*;
                import org.apache.orc.*;
                class Example { public static void main(String[] arguments) throws Exception {
                """ + example + "}}");
        java.nio.file.Path printed = folder.resolve("printed");
        ProcessBuilder command = new ProcessBuilder(
                        System.getProperty("java.home") + "/bin/java",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "Example.java")
                .directory(folder.toFile())
                .redirectOutput(printed.toFile());
        moto.configure(command.environment());
        Process process = command.start();

        // The example does not call exit, so this also shows that the client keeps no JVM alive.
        String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(errors).isZero();
        assertThat(printed).hasContent(ADDRESS);
        assertThat(read(OrcFile.readerOptions(conf).setKeyProvider(new InMemoryKeystore()), 0))
                .isEqualTo("null");
    }

    @ParameterizedTest
    @EnumSource(EncryptionAlgorithm.class)
    void aFileTakesOneRequestToWriteAndOneToRead(EncryptionAlgorithm algorithm) throws Exception {
        write(OrcFile.writerOptions(conf)
                .setKeyProvider(new AwsKmsKeyProvider().addKey("pii", moto.newKey(Moto.REGION), algorithm)));

        assertThat(read(throughKms(), 0)).isEqualTo("\"" + ADDRESS + "\"");
        assertThat(Files.readString(folder.resolve("logins.orc"), ISO_8859_1)).doesNotContain(ADDRESS);
        assertThat(moto.proxy().requests())
                .allMatch(request -> request.body().contains("\"tracevault:key\":\"pii\""))
                .extracting(KmsProxy.Request::action)
                .containsExactly("TrentService.GenerateDataKey", "TrentService.Decrypt");
    }

    @Test
    void orcFindsTheProviderByName() throws Exception {
        conf.set("orc.key.provider", "aws-kms");
        conf.set("orc.aws-kms.key.pii", moto.newKey(Moto.REGION));
        conf.set("orc.aws-kms.algorithm.pii", "AES_CTR_128");
        write(OrcFile.writerOptions(conf));

        assertThat(read(OrcFile.readerOptions(conf), 0)).contains(ADDRESS);
        try (Reader reader = OrcFile.createReader(file, OrcFile.readerOptions(conf))) {
            assertThat(reader.getColumnEncryptionKeys()[0].getAlgorithm()).isEqualTo(AES_CTR_128);
        }
    }

    @ParameterizedTest
    @CsvSource({"AccessDeniedException, refuses", "DisabledException, is disabled", "ThrottlingException, throttling"})
    void aFailureIsNeverReadAsAMask(String code, String words) throws Exception {
        write(OrcFile.writerOptions(conf)
                .setKeyProvider(new AwsKmsKeyProvider().addKey("pii", moto.newKey(Moto.REGION), AES_CTR_256)));
        moto.proxy().answerAll(Moto.error(400, code));

        assertThatThrownBy(() -> read(throughKms(), 0))
                .cause()
                .isInstanceOf(RuntimeException.class)
                .hasMessageContainingAll("'pii'", words);
        assertThat(read(throughKms(), 1)).as("a column in clear").isEqualTo("22");
    }

    @Test
    void mistakesAreNamed() {
        AwsKmsKeyProvider provider = new AwsKmsKeyProvider().addKey("other", "alias/other", AES_CTR_256);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> provider.addKey("other", "alias/more", AES_CTR_256))
                .withMessageContaining("already");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> provider.addKey("pii", "evidence", AES_CTR_256))
                .withMessageContaining("alias/NAME");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> write(OrcFile.writerOptions(conf).setKeyProvider(provider)))
                .withMessageContaining("'pii' is not among [other]");

        conf.set("orc.aws-kms.key.pii", "alias/pii");
        conf.set("orc.aws-kms.algorithm.pii", "DES");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new AwsKmsKeyProviderFactory().create("aws-kms", conf, new Random(1)))
                .withMessageContaining("AES_CTR_256");
        assertThat(new AwsKmsKeyProviderFactory().create("hadoop", conf, new Random(1)))
                .isNull();
    }

    private OrcFile.ReaderOptions throughKms() {
        return OrcFile.readerOptions(conf).setKeyProvider(new AwsKmsKeyProvider());
    }

    private void write(OrcFile.WriterOptions options) throws IOException {
        TypeDescription schema = TypeDescription.fromString("struct<ip:string,port:int>");
        VectorizedRowBatch batch = schema.createRowBatch();
        ((BytesColumnVector) batch.cols[0]).setVal(0, ADDRESS.getBytes(UTF_8));
        ((LongColumnVector) batch.cols[1]).vector[0] = 22;
        batch.size = 1;
        try (Writer writer = OrcFile.createWriter(
                file, options.setSchema(schema).compress(CompressionKind.NONE).encrypt("pii:ip"))) {
            writer.addRowBatch(batch);
        }
    }

    /** The first row's value, reading no other column. */
    private String read(OrcFile.ReaderOptions options, int column) throws IOException {
        try (Reader reader = OrcFile.createReader(file, options)) {
            boolean[] included = new boolean[reader.getSchema().getMaximumId() + 1];
            included[0] = true;
            included[column + 1] = true;
            VectorizedRowBatch batch = reader.getSchema().createRowBatch();
            try (RecordReader rows = reader.rows(reader.options().include(included))) {
                rows.nextBatch(batch);
            }
            StringBuilder value = new StringBuilder();
            batch.cols[column].stringifyValue(value, 0);
            return value.toString();
        }
    }
}
