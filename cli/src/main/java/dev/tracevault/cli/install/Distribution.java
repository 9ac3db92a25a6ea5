package dev.tracevault.cli.install;

import dev.tracevault.cli.Tracevault;
import dev.tracevault.cli.command.NativeLibraries;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Lays out the generated part of a tarball. Maven runs it, with the jars to install as its class path. */
public final class Distribution {
    private Distribution() {}

    /**
     * The arguments are the folder to fill and the module's own jar. For the cluster tarball, a third is the folder
     * that was filled for the plain tarball.
     */
    public static void main(String[] arguments) throws IOException {
        Path root = Path.of(arguments[0]);
        if (Files.exists(root)) {
            PathUtils.deleteDirectory(root);
        }
        List<Path> jars = Stream.of((arguments[1] + File.pathSeparator + System.getProperty("java.class.path"))
                        .split(File.pathSeparator, -1))
                .map(Path::of)
                .filter(Files::isRegularFile)
                .toList();
        if (arguments.length > 2) {
            addCluster(root, jars, Path.of(arguments[2]));
            return;
        }
        Path lib = Files.createDirectories(root.resolve("lib"));
        for (Path jar : jars) {
            Files.copy(jar, lib.resolve(jar.getFileName()));
        }
        NativeLibraries.unpack(lib);

        CommandLine commands = Tracevault.withEveryCommand();
        Files.writeString(
                Files.createDirectories(root.resolve("share/bash-completion/completions"))
                        .resolve("tracevault"),
                AutoComplete.bash("tracevault", commands));
        ManPages.write(commands, Files.createDirectories(root.resolve("share/man/man1")));
    }

    /**
     * Spark needs other versions of some libraries, so the cluster's jars have their own folder. Jars that are also in
     * lib/ become links.
     */
    private static void addCluster(Path root, List<Path> jars, Path withoutCluster) throws IOException {
        Path cluster = Files.createDirectories(root.resolve("cluster"));
        // Maven leaves a link out of the tarball unless its target exists.
        Files.createSymbolicLink(root.resolve("lib"), withoutCluster.resolve("lib"));
        for (Path jar : jars) {
            Path shared = Path.of("lib").resolve(jar.getFileName());
            if (Files.exists(root.resolve(shared))) {
                Files.createSymbolicLink(
                        cluster.resolve(jar.getFileName()), Path.of("..").resolve(shared));
            } else {
                Files.copy(jar, cluster.resolve(jar.getFileName()));
            }
        }
    }
}
