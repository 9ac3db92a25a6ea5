package dev.tracevault.logs;

import java.util.regex.Pattern;

/** Tells a title above a log from a first line that was damaged, which must be reported as lost. */
final class Titles {
    /** A program's tag, or the words in which PAM, sshd and sudo tell of an attempt. */
    private static final Pattern LOG_TEXT = Pattern.compile(
            "\\w\\[\\d+]|\\b(?:sshd|sudo|su):|pam_\\w+\\(|\\Wport\\W\\d|user\\W\\S+\\Wfrom\\W|\\Wssh2\\b|rhost=|COMMAND=");

    private Titles() {}

    static boolean mayBeOne(String line) {
        return !LOG_TEXT.matcher(line).find();
    }
}
