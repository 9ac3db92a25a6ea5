package dev.tracevault.cli.options;

import dev.tracevault.cli.output.Console;
import dev.tracevault.filesystem.Places;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.Destination;
import dev.tracevault.seal.internal.files.OutputTarget;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Turns the name that a user gave for an output into its target. */
public final class OutputFiles {
    /** The name that stands for standard input or standard output. */
    public static final String STANDARD_STREAM = "-";

    private OutputFiles() {}

    public static OutputTarget named(Console console, String name, boolean force) {
        if (name.equals(STANDARD_STREAM)) {
            return new OutputTarget.ToStream(Destination.of(console.bytesOut()));
        }
        Path path = Places.of(name);
        if (isSameFile(VaultOption.keystore(console).path(), path)) {
            throw new TracevaultException(path + " is the keystore, whose keys would be lost; name another output");
        }
        return new OutputTarget.ToPath(path, force);
    }

    public static boolean isSameFile(Path kept, Path output) {
        try {
            return Files.exists(kept) && Files.exists(output) && Files.isSameFile(kept, output);
        } catch (IOException e) {
            throw FileErrors.cannot("write", output, e);
        }
    }
}
