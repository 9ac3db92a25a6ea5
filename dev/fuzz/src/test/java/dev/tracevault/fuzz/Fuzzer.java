package dev.tracevault.fuzz;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** Jazzer's entry points. Its arguments are a target's name and the folder for the seeds. */
public final class Fuzzer {
    private static FuzzTarget target;

    private Fuzzer() {}

    public static void fuzzerInitialize(String[] arguments) throws Exception {
        target = Class.forName(Fuzzer.class.getPackageName() + "." + arguments[0] + "Test")
                .asSubclass(FuzzTarget.class)
                .getDeclaredConstructor()
                .newInstance();
        for (byte[] seed : target.seeds()) {
            Files.write(Path.of(arguments[1], "seed" + Arrays.hashCode(seed)), seed);
        }
    }

    public static void fuzzerTestOneInput(byte[] input) throws Exception {
        target.parse(input);
    }
}
