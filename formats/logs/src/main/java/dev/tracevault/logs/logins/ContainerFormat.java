package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.LogFormat;
import dev.tracevault.logs.format.LogRows;
import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.format.Syntax;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.wrappers.ContainerSyntax;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The login attempts in a container's output, under Docker or Kubernetes. */
public record ContainerFormat() implements LogFormat {
    private static final LoginFormat LOGINS = new LoginFormat();

    @Override
    public Optional<Syntax> ownSyntax() {
        // A runtime may split a line just after a blank.
        return Optional.of(new Syntax("container", ContainerFormat::read, /* keepsTrailingBlanks= */ true));
    }

    @Override
    public Meaning parse(Entry entry) {
        return ContainerOutput.of(entry);
    }

    @Override
    public Decoder newDecoder(Consumer<LogRows> out) {
        return new ContainerDecoder(LOGINS.newDecoder(out));
    }

    @Override
    public boolean looksWhole(Meaning meaning, Entry entry) {
        return meaning instanceof ContainerOutput output && LOGINS.looksWhole(output.meaning(), output.message());
    }

    @Override
    public boolean keepsDecorations(Meaning asWritten, Meaning cleaned) {
        return asWritten instanceof ContainerOutput written
                && cleaned instanceof ContainerOutput clean
                && LOGINS.keepsDecorations(written.meaning(), clean.meaning());
    }

    private static @Nullable Entry read(String line) {
        Entry stored = ContainerSyntax.readStored(line);
        if (stored != null) {
            return stored;
        }
        // Unless its text shows which program wrote it, a printed line is left to be read as syslog.
        Entry printed = ContainerSyntax.readPrinted(line);
        return printed == null
                        || ContainerOutput.of(printed).message().program().isEmpty()
                ? null
                : printed;
    }
}
