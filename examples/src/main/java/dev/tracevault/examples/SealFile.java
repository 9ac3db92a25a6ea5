package dev.tracevault.examples;

import dev.tracevault.seal.Seal;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Seals a file as FILE.sealed, and reads it back. Arguments: FILE KEYSTORE. */
public final class SealFile {
    private SealFile() {}

    public static void main(String[] arguments) throws IOException {
        Path plain = Path.of(arguments[0]);
        Path sealed = Path.of(arguments[0] + ".sealed");
        Seal seal = Seal.withKeystore(Path.of(arguments[1])).compressed();

        try (InputStream in = Files.newInputStream(plain);
                OutputStream out =
                        seal.newSealingStream(Files.newOutputStream(sealed, StandardOpenOption.CREATE_NEW))) {
            in.transferTo(out);
        }
        try (InputStream in = seal.newUnsealingStream(Files.newInputStream(sealed))) {
            System.out.println(sealed + " holds " + in.transferTo(OutputStream.nullOutputStream()) + " bytes");
        }
    }
}
