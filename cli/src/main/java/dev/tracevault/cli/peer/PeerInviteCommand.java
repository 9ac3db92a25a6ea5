package dev.tracevault.cli.peer;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.output.Console;
import dev.tracevault.federation.tls.Authority;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "invite", description = "Make one site's identity.")
final class PeerInviteCommand implements Subcommand {
    @Parameters(index = "0", paramLabel = "DIR", description = "The authority's folder.")
    private Path folder = Path.of("");

    @Parameters(index = "1", paramLabel = "NAME", description = "The site, as others will see it.")
    private String name = "";

    @Option(
            names = {"-o", "--out"},
            paramLabel = "FILE",
            required = true,
            description = "Where to write the identity.")
    private Path out = Path.of("");

    @Override
    public int run(Console console) {
        Authority.open(folder).invite(name, out);
        console.tell("Wrote " + out + ". It holds the private key of " + name + ", so send it privately.");
        return ExitStatus.DONE;
    }
}
