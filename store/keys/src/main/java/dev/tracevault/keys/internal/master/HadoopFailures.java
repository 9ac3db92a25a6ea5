package dev.tracevault.keys.internal.master;

import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import javax.security.auth.login.LoginException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.KerberosAuthException;
import org.apache.hadoop.security.authentication.client.AuthenticationException;

/**
 * Says what an exception from Hadoop's KMS client means for one key. The client reports HTTP statuses only in its
 * messages, so they are parsed.
 */
final class HadoopFailures {
    private static final Pattern BUSY = status("429|503");
    private static final Pattern NOT_SIGNED_IN = status("401|403");
    private static final Pattern ANY_STATUS = status("\\d{3}");
    /** When the KMS refuses to generate a key, the refusal comes as text inside an IOException. */
    private static final Pattern WRAPPED_REFUSAL = Pattern.compile("AuthorizationException: User .* is not authorized");

    private static final Pattern NO_SUCH_KEY =
            Pattern.compile("No KeyVersion exists|KeyVersion name '.*' does not exist|'.*' not found");
    private static final Pattern OTHER_KEY = Pattern.compile("does not belong to the key|No version in key path");

    private final String masterKey;
    private final String keyName;

    HadoopFailures(String masterKey, String keyName) {
        this.masterKey = masterKey;
        this.keyName = keyName;
    }

    KeyUnavailableException damaged() {
        return failure(Reason.DAMAGED, Envelope.notRecognisedBy(masterKey));
    }

    KeyUnavailableException of(Exception cause) {
        return Causes.attach(explain(cause), cause);
    }

    private KeyUnavailableException explain(Exception cause) {
        Optional<String> status = find(cause, ANY_STATUS).map(match -> "HTTP " + match.group(1));
        String said = " (" + status.orElseGet(() -> Causes.summary(cause)) + "); ";
        if (find(cause, BUSY).isPresent()) {
            return failure(
                    Reason.THROTTLED,
                    "the KMS of " + masterKey + " is throttling requests, even after retries" + said
                            + "try again later");
        }
        // Only an explicit authorisation failure counts as a refusal, as the KMS also answers 403 to an unknown caller.
        if (has(cause, AccessControlException.class)
                || find(cause, WRAPPED_REFUSAL).isPresent()) {
            return failure(
                    Reason.DENIED,
                    "the KMS refuses you the use of " + masterKey + said + "ask its administrator for access");
        }
        if (find(cause, NOT_SIGNED_IN).isPresent()
                || has(cause, KerberosAuthException.class)
                || has(cause, LoginException.class)
                || (status.isEmpty() && has(cause, AuthenticationException.class))) {
            return failure(
                    Reason.UNAUTHENTICATED,
                    "cannot sign in to the KMS of " + masterKey + said
                            + "run kinit, and set HADOOP_CONF_DIR to the cluster's settings");
        }
        if (find(cause, NO_SUCH_KEY).isPresent()) {
            return failure(
                    Reason.UNKNOWN,
                    "the KMS has no master key " + masterKey + "; check its name with: hadoop key list");
        }
        if (find(cause, OTHER_KEY).isPresent()) {
            return damaged();
        }
        if (has(cause, SSLException.class)) {
            return failure(
                    Reason.UNREACHABLE,
                    "cannot connect securely to the KMS of " + masterKey + said
                            + "check that it serves https, and the truststore in HADOOP_CONF_DIR's ssl-client.xml");
        }
        if (has(cause, SocketException.class)
                || has(cause, SocketTimeoutException.class)
                || has(cause, UnknownHostException.class)) {
            return failure(
                    Reason.UNREACHABLE,
                    "cannot reach the KMS of " + masterKey + said + "check that it is running, and try again");
        }
        return failure(
                Reason.UNREACHABLE, "the KMS of " + masterKey + " failed" + said + "check its address and its log");
    }

    private KeyUnavailableException failure(Reason reason, String why) {
        return new KeyUnavailableException(keyName, reason, why);
    }

    /** Matches an HTTP status in the client's two wordings: one for requests, and one for signing in. */
    private static Pattern status(String codes) {
        return Pattern.compile("(?:HTTP status \\[|, status: )(" + codes + ")");
    }

    private static boolean has(Throwable failure, Class<? extends Throwable> type) {
        return Causes.chain(failure).stream().anyMatch(type::isInstance);
    }

    private static Optional<MatchResult> find(Throwable failure, Pattern pattern) {
        return Causes.chain(failure).stream()
                .flatMap(cause ->
                        pattern.matcher(String.valueOf(cause.getMessage())).results())
                .findFirst();
    }
}
