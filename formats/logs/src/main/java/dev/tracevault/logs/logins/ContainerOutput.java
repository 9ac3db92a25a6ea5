package dev.tracevault.logs.logins;

import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.syslog.Entry;
import dev.tracevault.logs.syslog.SyslogSyntax;
import java.util.List;
import java.util.regex.Matcher;

/**
 * What a line of a container's output says, provided that it is not part of a longer line.
 *
 * @param message the line as syslog would have it. Its program is empty if the text does not show one
 */
record ContainerOutput(Entry message, Meaning meaning) implements Meaning {
    /** A line that starts like this is sshd's, even if it reports no attempt or is cut short. */
    private static final List<String> SSHD_STARTS = List.of(
            "Server listening on ",
            "Failed password for ",
            "Failed publickey for ",
            "Accepted password for ",
            "Accepted publickey for ");

    static ContainerOutput of(Entry output) {
        Entry message = messageIn(output);
        Meaning meaning = message.program().isEmpty()
                ? LoginNote.NO_ATTEMPT
                : LoginMessages.read(message.program(), message.message());
        return new ContainerOutput(message, meaning instanceof Meaning.Repeat ? LoginNote.MALFORMED : meaning);
    }

    /** Any line may complete one that was split. */
    @Override
    public boolean affectsLaterLines() {
        return true;
    }

    /** The text is a bare message of {@code sshd -e}, one of {@code dropbear -E}, or a line of the container's syslog. */
    private static Entry messageIn(Entry output) {
        String text = output.message().stripTrailing();
        Matcher dropbear = DropbearMessages.STDERR_HEADER.matcher(text);
        if (dropbear.lookingAt()) {
            return new Entry(
                    output.stamp(),
                    output.host(),
                    Login.DROPBEAR,
                    dropbear.group("pid"),
                    text.substring(dropbear.end()));
        }
        Entry logged = new SyslogSyntax().read(text, 0, text.length(), SyslogSyntax.NOT_RECEIVED);
        if (logged != null && !logged.program().isEmpty()) {
            String host = output.host().isEmpty() ? logged.host() : output.host();
            return new Entry(output.stamp(), host, logged.program(), logged.pid(), logged.message());
        }
        return new Entry(output.stamp(), output.host(), isFromSshd(text) ? Login.SSHD : "", "", text);
    }

    /** Another program may also write "Invalid user name from form", so the message must have an address or a port. */
    private static boolean isFromSshd(String text) {
        if (text.endsWith(" [preauth]") || SSHD_STARTS.stream().anyMatch(text::startsWith)) {
            return true;
        }
        return SshdMessages.read(text) instanceof LoginEvent event
                && (event.login().remoteHost().address() != null
                        || event.login().remoteHost().port() >= 0);
    }
}
