package dev.tracevault.cli.options;

import dev.tracevault.cli.command.Release;
import dev.tracevault.cli.command.UsageException;
import dev.tracevault.model.TracevaultException;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** Chooses between the local engine and Spark. */
public final class EngineOptions {
    enum Kind {
        LOCAL,
        SPARK
    }

    @Option(
            names = "--engine",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "local (the default) or spark.")
    private @Nullable Kind kind;

    @Option(
            names = "--master",
            paramLabel = "URL",
            scope = ScopeType.INHERIT,
            description = "Spark's master: local[*] (the default), yarn or spark://HOST:PORT.")
    private @Nullable String master;

    /** The cluster module's implementation of a service, which must be on the class path. */
    public static <T> T fromCluster(Class<T> service) {
        return ServiceLoader.load(service)
                .findFirst()
                .orElseThrow(() -> new TracevaultException("this needs Spark and Hadoop's servers, which are in"
                        + " tracevault-" + Release.number() + "-cluster.tar.gz; install that instead"));
    }

    public boolean isSpark() {
        if (kind == Kind.LOCAL && master != null) {
            throw new UsageException("--master goes with --engine spark");
        }
        return kind == Kind.SPARK || master != null;
    }

    @Nullable
    public String master() {
        return master;
    }
}
