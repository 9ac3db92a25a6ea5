package dev.tracevault.examples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.demo.Incident;
import dev.tracevault.testing.Moto;
import dev.tracevault.testing.Outside;
import dev.tracevault.testing.StoredFixtures;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExamplesTest {
    @TempDir
    Path folder;

    private final PrintStream realOut = System.out;
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

    @BeforeEach
    void capture() {
        System.setOut(new PrintStream(printed, true, UTF_8));
    }

    @AfterEach
    void restore() {
        System.setOut(realOut);
    }

    @Test
    void readsAVaultOnlyWithItsKeys() throws IOException {
        StoredFixtures.copyFormat(1, folder);
        ReadVault.main(new String[] {folder + "/vault", folder + "/keystore"});
        assertThat(printed.toString(UTF_8)).startsWith(Incident.ATTACKER + " failed ");

        assertThatThrownBy(() -> ReadVault.main(new String[] {folder + "/vault", folder + "/another"}))
                .isInstanceOf(IOException.class)
                .hasMessageContaining("key");
    }

    @Test
    void sealsAFile() throws IOException {
        Path plain = Files.writeString(folder.resolve("note"), "a secret");
        SealFile.main(new String[] {plain.toString(), folder + "/keystore"});
        assertThat(printed.toString(UTF_8)).contains("note.sealed holds 8 bytes");
        assertThat(Files.readString(folder.resolve("note.sealed"), ISO_8859_1)).doesNotContain("a secret");
    }

    @Test
    void encryptsAColumnWithAwsKms() throws Exception {
        Path file = folder.resolve("logins.orc");
        EncryptOrcWithAwsKms.main(new String[] {file.toString(), Moto.shared().newKey(Moto.REGION), "192.0.2.7"});
        assertThat(printed.toString(UTF_8)).isEqualToIgnoringNewLines("192.0.2.7");
        assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("192.0.2.7");
    }

    @Test
    void totalsACaptureAsTsharkDoes() throws Exception {
        String capture = Incident.writeTo(folder).capture().toString();
        BytesByPort.main(new String[] {capture, folder + "/totals"});
        long toHttps =
                Outside.run("tshark", "-r", capture, "-Y", "tcp.dstport == 443", "-Tfields", "-eframe.len").stream()
                        .mapToLong(Long::parseLong)
                        .sum();
        assertThat(Files.readAllLines(folder.resolve("totals/part-r-00000"))).contains("443\t" + toHttps);
    }
}
