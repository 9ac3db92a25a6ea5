package dev.tracevault.cli.peer;

import picocli.CommandLine.Command;

@Command(
        description = "Answer SQL together with other sites, without pooling data.",
        subcommands = {
            PeerInitCommand.class,
            PeerInviteCommand.class,
            PeerRevokeCommand.class,
            PeerRunCommand.class,
            PeerStatusCommand.class,
            PeerDemoCommand.class,
            PeerSimulateCommand.class
        })
public final class PeerCommand {}
