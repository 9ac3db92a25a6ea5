package dev.tracevault.keys.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tracevault.io.JsonObject;
import dev.tracevault.testing.Outside;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class SignerTest {
    private final SigningKey key = SigningKey.generate();
    private final byte[] signed = key.sign(Map.of("format", 1));

    @Test
    void opensslAcceptsTheSignatureAsDocumented(@TempDir Path folder) throws Exception {
        String json = new String(signed, UTF_8);
        Path text = Files.writeString(folder.resolve("text"), json.substring(0, json.lastIndexOf(',')));
        Path signature = Files.write(
                folder.resolve("signature"),
                HexFormat.of().parseHex(JsonObject.parse(signed, "", 1).text("signature")));
        Path publicKey = Files.write(
                folder.resolve("key"),
                HexFormat.of()
                        .parseHex("302a300506032b6570032100" + key.signer().hex()));

        assertThat(Outside.run(
                        "openssl",
                        "pkeyutl",
                        "-verify",
                        "-rawin",
                        "-pubin",
                        "-keyform",
                        "DER",
                        "-inkey",
                        "" + publicKey,
                        "-in",
                        "" + text,
                        "-sigfile",
                        "" + signature))
                .containsExactly("Signature Verified Successfully");
    }

    @Test
    void everyByteCounts() {
        assertThat(key.signer().hasSigned(signed)).isTrue();
        assertThat(SigningKey.generate().signer().hasSigned(signed)).isFalse();
        assertThat(key.signer().hasSigned(Arrays.copyOf(signed, signed.length + 1)))
                .isFalse();
        for (int at = 0; at < signed.length; at++) {
            assertThat(key.signer().hasSigned(Arrays.copyOf(signed, at))).isFalse();
            for (int bit : new int[] {0x01, 0x20}) {
                byte[] flipped = signed.clone();
                flipped[at] ^= (byte) bit;
                assertThat(key.signer().hasSigned(flipped)).as("byte %d", at).isFalse();
            }
        }
    }
}
