package dev.tracevault.cli.peer;

import dev.tracevault.cli.command.ExitStatus;
import dev.tracevault.cli.command.Subcommand;
import dev.tracevault.cli.options.FederationOptions;
import dev.tracevault.cli.output.Console;
import dev.tracevault.federation.site.FederationClient;
import dev.tracevault.federation.tls.Authority;
import dev.tracevault.federation.tls.Identity;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "revoke", description = "Withdraw a site's identity, and replace the key for pseudonyms.")
final class PeerRevokeCommand implements Subcommand {
    @Parameters(index = "0", paramLabel = "DIR", description = "The authority's folder.")
    private Path folder = Path.of("");

    @Parameters(index = "1", paramLabel = "NAME", description = "The site.")
    private String name = "";

    @Option(names = "--via", paramLabel = "HOST:PORT", description = "Tell this peer, which tells the others.")
    private @Nullable String via;

    @Override
    public int run(Console console) {
        Authority authority = Authority.open(folder);
        Identity messenger = authority.revoke(name);
        if (via == null) {
            console.tell("Revoked " + name
                    + " and replaced the key for pseudonyms, but running peers do not know yet. Run this again with --via HOST:PORT, or copy "
                    + authority.revocationsFile() + " to IDENTITY.crl beside any peer's identity file.");
        } else {
            FederationClient.announceRevocations(messenger, FederationOptions.address("--via", via));
            console.tell("Revoked " + name + " and replaced the key for pseudonyms. " + via
                    + " is telling the other peers.");
        }
        return ExitStatus.DONE;
    }
}
