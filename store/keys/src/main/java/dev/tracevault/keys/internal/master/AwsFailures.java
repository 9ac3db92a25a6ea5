package dev.tracevault.keys.internal.master;

import static java.util.Objects.requireNonNullElse;

import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import java.net.HttpURLConnection;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Says what an exception from the AWS SDK means for one key, and what to do about it. */
final class AwsFailures {
    private final String masterKey;
    private final String keyName;

    AwsFailures(String masterKey, String keyName) {
        this.masterKey = masterKey;
        this.keyName = keyName;
    }

    KeyUnavailableException noRegion(RuntimeException cause) {
        return failure(
                Reason.UNREACHABLE,
                "no AWS region is set for " + masterKey + "; set AWS_REGION, or name the key by its ARN",
                cause);
    }

    KeyUnavailableException noCredentials(RuntimeException cause) {
        return failure(
                Reason.UNAUTHENTICATED,
                "found no usable AWS credentials for " + masterKey
                        + "; sign in, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
                cause);
    }

    KeyUnavailableException badSettings(RuntimeException cause) {
        return failure(
                Reason.UNREACHABLE,
                "the AWS settings for " + masterKey + " are invalid (" + Causes.summary(cause)
                        + "); check the AWS_ variables and your AWS profile",
                cause);
    }

    KeyUnavailableException unreachable(String how) {
        return new KeyUnavailableException(
                keyName,
                Reason.UNREACHABLE,
                "cannot reach the KMS of " + masterKey + " (" + how
                        + "); check the network and AWS_ENDPOINT_URL, and try again");
    }

    KeyUnavailableException ofRequest(RuntimeException cause) {
        if (cause instanceof AwsServiceException answer) {
            return ofAnswer(answer);
        }
        return Causes.attach(unreachable(Causes.summary(cause)), cause);
    }

    private KeyUnavailableException ofAnswer(AwsServiceException answer) {
        String code = requireNonNullElse(answer.awsErrorDetails().errorCode(), "HTTP " + answer.statusCode());
        String detail = answer.awsErrorDetails().errorMessage();
        String said = " (" + code + (detail == null ? "" : ": " + Causes.firstLine(detail)) + "); ";
        // A timeout inside KMS can have the same status as throttling, but is not caused by a quota.
        if (answer.isThrottlingException()
                || (answer.statusCode() == HttpURLConnection.HTTP_UNAVAILABLE
                        && !code.equals("DependencyTimeoutException"))) {
            return failure(
                    Reason.THROTTLED,
                    "the KMS of " + masterKey + " is throttling requests, even after retries" + said
                            + "try again later, or raise AWS_MAX_ATTEMPTS or the account's request quota",
                    answer);
        }
        return switch (code) {
            case "AccessDeniedException" ->
                failure(
                        Reason.DENIED,
                        "the KMS refuses you the use of " + masterKey + said + "ask its administrator for access",
                        answer);
            case "UnrecognizedClientException",
                    "InvalidClientTokenId",
                    "InvalidSignatureException",
                    "SignatureDoesNotMatch",
                    "IncompleteSignature",
                    "IncompleteSignatureException",
                    "MissingAuthenticationTokenException",
                    "ExpiredTokenException",
                    "RequestExpired" ->
                failure(
                        Reason.UNAUTHENTICATED,
                        "the KMS of " + masterKey + " does not accept your AWS credentials" + said
                                + "sign in again, and check this machine's clock",
                        answer);
            case "DisabledException", "KMSInvalidStateException" ->
                failure(
                        Reason.DISABLED,
                        "the master key " + masterKey + " is disabled" + said
                                + "ask its administrator to enable it, after cancelling any pending deletion,"
                                + " importing its material or connecting its key store",
                        answer);
            case "NotFoundException", "InvalidArnException" ->
                failure(
                        Reason.UNKNOWN,
                        "the KMS has no master key " + masterKey + said + "check its name, the account and the region",
                        answer);
            case "InvalidKeyUsageException" ->
                failure(
                        Reason.UNKNOWN,
                        "the master key " + masterKey + " is of the wrong kind" + said
                                + "name a symmetric encryption key",
                        answer);
            case "InvalidCiphertextException", "IncorrectKeyException" ->
                failure(Reason.DAMAGED, Envelope.notRecognisedBy(masterKey), answer);
            default ->
                failure(
                        Reason.UNREACHABLE,
                        "the KMS of " + masterKey + " failed" + said
                                + "try again, and check AWS_ENDPOINT_URL if you set it",
                        answer);
        };
    }

    private KeyUnavailableException failure(Reason reason, String why, Throwable cause) {
        return Causes.attach(new KeyUnavailableException(keyName, reason, why), cause);
    }
}
