package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.Decorations;
import dev.tracevault.logs.format.LogFormat;
import dev.tracevault.logs.format.LogRows;
import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.syslog.Entry;
import java.util.function.Consumer;

/** The login attempts that sshd, Dropbear, sudo, doas, su and PAM report to syslog. One attempt often writes several lines. */
public record LoginFormat() implements LogFormat {
    @Override
    public Meaning parse(Entry entry) {
        return LoginMessages.read(entry.program(), entry.message());
    }

    @Override
    public Decoder newDecoder(Consumer<LogRows> out) {
        return new LoginDecoder(out::accept);
    }

    @Override
    public boolean looksWhole(Meaning meaning, Entry entry) {
        return meaning instanceof LoginEvent event && LoginMessages.looksWhole(event, entry.message());
    }

    @Override
    public boolean isProgram(String word) {
        return LoginMessages.isLoginProgram(word);
    }

    /** A client may put an odd space or an invisible mark in the user name that it tries. That name is evidence. */
    @Override
    public boolean keepsDecorations(Meaning asWritten, Meaning cleaned) {
        if (!(asWritten instanceof LoginEvent written && cleaned instanceof LoginEvent clean)) {
            return false;
        }
        String name = written.login().user();
        return name != null
                && Decorations.areIn(name)
                && !name.contains(Decorations.ESCAPE)
                && written.login().remoteHost().equals(clean.login().remoteHost())
                && Decorations.removedFrom(name).equals(clean.login().user());
    }
}
