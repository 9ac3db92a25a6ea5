package dev.tracevault.logs.message;

import org.jspecify.annotations.Nullable;

/**
 * Who tried what, and how it went.
 *
 * @param reason null if the login was accepted
 */
public record Login(
        String service,
        @Nullable String reason,
        @Nullable String method,
        @Nullable String user,
        @Nullable String targetUser,
        Peer peer) {
    public static final String SSHD = "sshd";
    public static final String SUDO = "sudo";
    public static final String SU = "su";

    static final String INVALID_USER = "invalid_user";
    static final String WRONG_PASSWORD = "wrong_password";

    static final String NOT_PERMITTED = "not_permitted";
    static final String PASSWORD = "password";
    static final String KEYBOARD_INTERACTIVE = "keyboard-interactive";
    public static final String PAM = "pam";

    /** Whether PAM may have had a say, and so a line. */
    public boolean usesPassword() {
        return PASSWORD.equals(method) || PAM.equals(method) || isInteractive();
    }

    public boolean isInteractive() {
        return KEYBOARD_INTERACTIVE.equals(method);
    }

    /** The account that the login enters. */
    public @Nullable String account() {
        return service.equals(SU) ? targetUser : user;
    }

    /** Fills in what only an earlier line about the same attempt told. */
    public Login completedBy(Login earlier) {
        return new Login(
                service,
                reason,
                method,
                user == null ? earlier.user : user,
                targetUser,
                peer.completedBy(earlier.peer));
    }
}
