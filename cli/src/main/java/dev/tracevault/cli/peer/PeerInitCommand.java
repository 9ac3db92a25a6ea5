package dev.tracevault.cli.peer;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.output.Console;
import dev.tracevault.federation.tls.Authority;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "init", description = "Found a federation: make its certificate authority.")
final class PeerInitCommand implements Subcommand {
    @Parameters(paramLabel = "DIR", description = "The authority's folder.")
    private Path folder = Path.of("");

    @Override
    public int run(Console console) {
        Authority.create(folder);
        console.tell(
                "Made a federation in " + folder + ". Keep that folder private: whoever reads it can invite anyone.");
        return ExitStatus.DONE;
    }
}
