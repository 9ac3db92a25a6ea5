package dev.tracevault.logs.logins;

import static dev.tracevault.logs.logins.MessageText.unlessEmpty;
import static dev.tracevault.logs.logins.MessageText.wordAfter;

import dev.tracevault.logs.format.Meaning;
import dev.tracevault.logs.logins.LoginEvent.Kind;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads what PAM's modules log in the name of the program that called them. */
final class PamMessages {
    private static final String REMOTE_USER = " ruser=";
    private static final String REMOTE_HOST = " rhost=";
    private static final String SESSION_OPENED = "session opened for user ";

    /** Those whose sessions follow a login, as cron's and systemd's do not. sudo logs each command itself. */
    private static final Set<String> LOGIN_SERVICES = Set.of(
            Login.SSHD,
            Login.SU,
            "login",
            "remote",
            "gdm",
            "rlogin",
            "rsh",
            "gdm-password",
            "gdm-fingerprint",
            "gdm-smartcard",
            "kdm",
            "lxdm",
            "lightdm",
            "sddm",
            "xdm",
            "xrdp-sesman",
            "cockpit",
            "vsftpd",
            "proftpd",
            "pure-ftpd");

    private PamMessages() {}

    /** The text is what follows {@code pam_unix(sshd:auth): }. */
    static Meaning read(String service, String module, String text) {
        if (text.startsWith("authentication failure;")) {
            return authentication(Kind.PAM_FAILURE, service, module, text, 1);
        }
        if (text.startsWith("authentication success;")) {
            return authentication(Kind.PAM_SUCCESS, service, module, text, 1);
        }
        String admitted = admittedUser(module, text);
        if (admitted != null) {
            boolean su = service.equals(Login.SU);
            Login login =
                    new Login(service, null, Login.PAM, su ? null : admitted, su ? admitted : null, RemoteHost.LOCAL);
            return new LoginEvent(Kind.PAM_SUCCESS, login, 1, module);
        }
        if (text.startsWith(SESSION_OPENED)) {
            return LOGIN_SERVICES.contains(service) ? session(service, text) : LoginNote.NO_ATTEMPT;
        }
        int countEnd = MessageText.wordEnd(text, 0);
        int more = MessageText.number(text, 0, countEnd);
        return more > 0 && text.startsWith(" more authentication failure", countEnd)
                ? authentication(Kind.PAM_MORE_FAILURES, service, module, text, more)
                : LoginNote.NO_ATTEMPT;
    }

    /** {@code ...; logname=L uid=0 euid=0 tty=T ruser=R rhost=H  user=U}, without the user if there is no such account. */
    private static Meaning authentication(Kind kind, String service, String module, String text, int count) {
        int remoteUserAt = text.indexOf(REMOTE_USER);
        int hostAt = text.indexOf(REMOTE_HOST, remoteUserAt);
        if (remoteUserAt < 0 || hostAt < 0) {
            return LoginNote.MALFORMED;
        }
        String remoteUser = text.substring(remoteUserAt + REMOTE_USER.length(), hostAt);
        int hostStart = hostAt + REMOTE_HOST.length();
        int hostEnd = MessageText.wordEnd(text, hostStart);
        String account = MessageText.after(text.substring(hostEnd).stripLeading(), "user=");
        // Mail and FTP servers put the client's choice of name in ruser, ahead of the host. sshd leaves it empty.
        boolean unclear = !service.equals(Login.SSHD) && text.indexOf(REMOTE_HOST, hostStart) >= 0;
        RemoteHost remoteHost = unclear ? RemoteHost.UNCLEAR : RemoteHost.of(text.substring(hostStart, hostEnd), -1);
        String reason = account == null || unclear ? Login.INVALID_USER : Login.WRONG_PASSWORD;
        String user = account == null || unclear ? unlessEmpty(remoteUser) : account;
        String target = null;
        if (service.equals(Login.SU) || service.equals(Login.SUDO)) {
            user = unlessEmpty(remoteUser.isEmpty() ? wordAfter(text, " logname=") : remoteUser);
            if (service.equals(Login.SU)) {
                target = account;
            } else if (user == null) {
                user = account;
            }
        }
        return new LoginEvent(kind, new Login(service, reason, Login.PAM, user, target, remoteHost), count, module);
    }

    /** {@code session opened for user U[(uid=N)] by [CALLER](uid=N)} */
    private static Meaning session(String service, String text) {
        int by = text.indexOf(" by ", SESSION_OPENED.length());
        if (by < 0) {
            return LoginNote.MALFORMED;
        }
        String account = withoutUid(text.substring(SESSION_OPENED.length(), by));
        if (!service.equals(Login.SU)) {
            return new LoginEvent(Kind.SESSION, new Login(service, null, Login.PAM, account, null, RemoteHost.LOCAL));
        }
        String caller = text.substring(by + " by ".length());
        String user = caller.equals("(uid=0)") ? "root" : unlessEmpty(withoutUid(caller));
        return new LoginEvent(Kind.SESSION, new Login(service, null, Login.PAM, user, account, RemoteHost.LOCAL));
    }

    /** Directory modules that have their own words for a right password. */
    private static @Nullable String admittedUser(String module, String text) {
        return switch (module) {
            case "pam_winbind" -> MessageText.between(text, "user '", "' granted access");
            case "pam_krb5" -> MessageText.between(text, "user ", " authenticated as ");
            default -> null;
        };
    }

    private static String withoutUid(String name) {
        int uid = name.indexOf("(uid=");
        return uid < 0 ? name : name.substring(0, uid);
    }
}
