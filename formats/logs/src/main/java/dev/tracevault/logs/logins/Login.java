package dev.tracevault.logs.logins;

import org.jspecify.annotations.Nullable;

/**
 * Who tried what, and how it went.
 *
 * @param reason null if the login was accepted
 * @param command what sudo or doas was asked to run
 */
record Login(
        String service,
        @Nullable String reason,
        @Nullable String method,
        @Nullable String user,
        @Nullable String targetUser,
        RemoteHost remoteHost,
        @Nullable String command) {
    static final String SSHD = "sshd";
    static final String DROPBEAR = "dropbear";
    static final String DOAS = "doas";
    static final String SUDO = "sudo";
    static final String SU = "su";

    static final String INVALID_USER = "invalid_user";
    static final String WRONG_PASSWORD = "wrong_password";

    static final String NOT_PERMITTED = "not_permitted";
    static final String PASSWORD = "password";
    static final String KEYBOARD_INTERACTIVE = "keyboard-interactive";
    static final String PAM = "pam";

    Login(
            String service,
            @Nullable String reason,
            @Nullable String method,
            @Nullable String user,
            @Nullable String targetUser,
            RemoteHost remoteHost) {
        this(service, reason, method, user, targetUser, remoteHost, null);
    }

    Login from(RemoteHost client) {
        return new Login(service, reason, method, user, targetUser, client, command);
    }

    /** Whether the service starts a process for each connection. */
    boolean isSsh() {
        return service.equals(SSHD) || service.equals(DROPBEAR);
    }

    /** Whether the method is one for which PAM may have logged a line of its own. */
    boolean usesPassword() {
        return PASSWORD.equals(method) || PAM.equals(method) || isInteractive();
    }

    boolean isInteractive() {
        return KEYBOARD_INTERACTIVE.equals(method);
    }

    /** The account that the login enters. */
    @Nullable
    String account() {
        return service.equals(SU) ? targetUser : user;
    }

    /** Fills in what only an earlier line about the same attempt told. */
    Login completedBy(Login earlier) {
        return new Login(
                service,
                reason,
                method,
                user == null ? earlier.user : user,
                targetUser,
                remoteHost.completedBy(earlier.remoteHost),
                command);
    }
}
