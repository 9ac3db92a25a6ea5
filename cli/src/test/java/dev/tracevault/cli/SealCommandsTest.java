package dev.tracevault.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.testing.MiniKms;
import dev.tracevault.testing.Moto;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class SealCommandsTest {
    private static final String TEXT = "line one\r\nline two, unfinished";

    @TempDir
    Path folder;

    @BeforeEach
    void writeInput() throws IOException {
        Files.writeString(folder.resolve("in"), TEXT);
    }

    @Test
    void filesPipesAndRangesComeBackExactly() throws IOException {
        run("seal @in @sealed").expect(0);
        run("unseal @sealed @out").expect(0);

        assertThat(Files.readString(folder.resolve("out"))).isEqualTo(TEXT);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("out"))))
                .isEqualTo("rw-------");
        assertThat(run("unseal --range 5:3 @sealed -").expect(0).out()).isEqualTo("one");
        assertThat(run("unseal --range 20: - -", Files.readAllBytes(folder.resolve("sealed")))
                        .expect(0)
                        .out())
                .isEqualTo("unfinished");
        assertThat(run("unseal --range 99:1 @sealed -").expect(1).err()).contains("only 30 bytes");
        assertThat(run("unseal --check @sealed").expect(0).err()).contains("Intact");
        assertThat(folder.resolve("vault")).doesNotExist();
    }

    @Test
    void aWrongKeyAndDamageAreToldApartAndLeaveNothing() throws IOException {
        Files.writeString(folder.resolve("right"), "correct horse\n");
        Files.writeString(folder.resolve("wrong"), "battery staple\n");
        run("seal --passphrase-file @right @in @sealed").expect(0);

        assertThat(run("unseal --passphrase-file @wrong @sealed @out").expect(1).err())
                .contains("wrong key")
                .doesNotContain("damaged");
        assertThat(run("unseal @sealed @out").expect(1).err()).contains("--passphrase-file");
        byte[] sealed = Files.readAllBytes(folder.resolve("sealed"));
        sealed[sealed.length - 90] ^= 1;
        Files.write(folder.resolve("sealed"), sealed);
        assertThat(run("unseal --passphrase-file @right @sealed @out").expect(1).err())
                .contains("damaged: part 0")
                .doesNotContain("wrong key");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("in", "right", "wrong", "sealed");
    }

    @Test
    void nothingIsOverwrittenUnasked() throws IOException {
        Files.writeString(folder.resolve("sealed"), "precious");

        assertThat(run("seal @in @sealed").expect(1).err()).contains("--force");
        assertThat(run("unseal --force @in @sealed").expect(1).err()).contains("not a sealed file");
        assertThat(folder.resolve("sealed")).hasContent("precious");
        assertThat(run("seal --force @in @in").expect(1).err()).contains("apart from");
        run("seal --force @in @sealed").expect(0);
        assertThat(run("seal --force @in @keys/keystore").expect(1).err()).contains("is the keystore");
        assertThat(run("unseal @sealed -").expect(0).out()).isEqualTo(TEXT);
    }

    @Test
    void aFolderKeepsItsShapeAndNamesWhatItSkips() throws IOException {
        Files.createDirectories(folder.resolve("tree/empty"));
        Files.writeString(folder.resolve("tree/.hidden"), TEXT);
        Files.createSymbolicLink(folder.resolve("tree/link"), folder.resolve("in"));

        assertThat(run("seal @tree @sealed").expect(3).err()).contains("link");
        run("unseal --check @sealed").expect(0);
        run("unseal @sealed @out").expect(0);

        assertThat(folder.resolve("out/.hidden")).hasContent(TEXT);
        assertThat(folder.resolve("out/empty")).isEmptyDirectory();
        assertThat(run("seal @tree @tree/inner").expect(1).err()).contains("apart from");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFullDeviceIsNotBlamedOnTheInput() {
        assertThat(run("seal @in /dev/full").expect(1).err()).contains("cannot write /dev/full");
    }

    @Test
    void compressedPipesFitASmallHeapOnManyCores() throws Exception {
        byte[] noise = new byte[100 << 20];
        new Random(1).nextBytes(noise);
        Files.write(folder.resolve("in"), noise);

        assertThat(process("seal --compress --cipher aes-cbc - @sealed")
                        .redirectInput(folder.resolve("in").toFile())
                        .start()
                        .waitFor())
                .isZero();
        assertThat(process("unseal - @out")
                        .redirectInput(folder.resolve("sealed").toFile())
                        .start()
                        .waitFor())
                .isZero();

        assertThat(Files.mismatch(folder.resolve("in"), folder.resolve("out"))).isEqualTo(-1);
    }

    @Test
    void aFolderThatIsInterruptedLeavesNothing() throws Exception {
        Path outputs = Files.createDirectory(folder.resolve("outputs"));
        Files.createDirectory(folder.resolve("tree"));
        for (int file = 0; file < 10_000; file++) {
            Files.createFile(folder.resolve("tree/" + file));
        }

        Process sealing = process("seal @tree @outputs/sealed").start();
        while (sealing.isAlive()
                && Stream.of(outputs.toFile().listFiles()).noneMatch(draft -> draft.list().length > 300)) {
            Thread.sleep(10);
        }
        sealing.destroy();

        assertThat(sealing.waitFor()).isEqualTo(143);
        assertThat(outputs).isEmptyDirectory();
    }

    @Test
    void aHadoopConfigurationNamesTheJob() throws IOException {
        Files.writeString(
                folder.resolve("job.xml"),
                MiniKms.xml(Map.of(
                        "inputFile",
                        folder + "/in",
                        "encryptedFile",
                        folder + "/sealed",
                        "decryptedFile",
                        folder + "/out",
                        "algorithm",
                        " DESede ")));

        assertThat(run("seal --conf @job.xml").expect(2).err()).contains("--allow-weak-cipher");
        run("seal --conf @job.xml --allow-weak-cipher").expect(0);
        run("unseal --conf @job.xml").expect(0);

        assertThat(Files.readString(folder.resolve("sealed"), ISO_8859_1)).contains("desede-cbc");
        assertThat(folder.resolve("out")).hasContent(TEXT);
        assertThat(run("seal --conf @in").expect(1).err()).contains("not a Hadoop XML");
    }

    @Test
    void aKmsIsAskedOnceForAWholeFolder() throws Exception {
        Moto kms = Moto.shared();
        Files.createDirectory(folder.resolve("tree"));
        for (int file = 0; file < 5; file++) {
            Files.writeString(folder.resolve("tree/" + file), TEXT);
        }
        run("seal --cipher aes-cbc --master-key " + kms.newMasterKey() + " @tree @sealed")
                .expect(0);
        kms.proxy().reset();

        assertThat(run("unseal --master-key keystore: @sealed @out").expect(1).err())
                .contains("sealed with the master key aws-kms:");
        run("unseal @sealed @out").expect(0);
        assertThat(kms.proxy().requests()).hasSize(1);
    }

    private ProcessBuilder process(String line) {
        List<String> command = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/java",
                "-Xmx256m",
                "-Xmn48m",
                "-XX:+UseParallelGC",
                "-XX:ActiveProcessorCount=16",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(line.replace("@", folder + "/").split(" ")));
        ProcessBuilder builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
        builder.environment().put("TRACEVAULT_KEYSTORE", folder + "/keys/keystore");
        return builder;
    }

    private Outcome run(String line) {
        return run(line, new byte[0]);
    }

    private Outcome run(String line, byte[] input) {
        return Outcome.of(
                folder.resolve("vault"),
                folder.resolve("keys/keystore"),
                input,
                line.replace("@", folder + "/").split(" "));
    }
}
