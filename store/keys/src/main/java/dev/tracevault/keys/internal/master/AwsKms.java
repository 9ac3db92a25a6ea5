package dev.tracevault.keys.internal.master;

import dev.tracevault.keys.internal.master.KeyUnavailableException.Reason;
import dev.tracevault.keys.internal.master.MasterKey.Purpose;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.regions.providers.DefaultAwsRegionProviderChain;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.kms.model.GenerateDataKeyResponse;

/** Makes the GenerateDataKey and Decrypt requests to AWS KMS, through one client for each region. Thread-safe. */
public final class AwsKms {
    /**
     * KMS normally answers in milliseconds. With the SDK's own timeouts, an unresponsive one would block a command for
     * minutes.
     */
    private static final Duration SILENCE_LIMIT = Duration.ofSeconds(5);

    private static final Duration ATTEMPT_LIMIT = Duration.ofSeconds(15);
    /** The largest CiphertextBlob that Decrypt accepts. */
    private static final int MAX_CIPHERTEXT_BYTES = 6144;

    /**
     * The failures that concern one region rather than the caller's rights or the envelope, so that a replica is worth
     * trying.
     */
    private static final Set<Reason> REGIONAL =
            Set.of(Reason.UNREACHABLE, Reason.THROTTLED, Reason.DISABLED, Reason.UNKNOWN);

    private static final AwsCredentialsProvider CREDENTIALS =
            DefaultCredentialsProvider.builder().build();
    private static final Map<Region, KmsClient> CLIENTS = new ConcurrentHashMap<>();

    /** A new key, and the envelope to store in its place. */
    public static final class DataKey {
        private final byte[] plaintext;
        private final Envelope envelope;

        private DataKey(byte[] plaintext, Envelope envelope) {
            this.plaintext = plaintext;
            this.envelope = envelope;
        }

        public byte[] plaintext() {
            return plaintext;
        }

        public byte[] envelope() {
            return envelope.toBytes();
        }
    }

    private AwsKms() {}

    public static DataKey generate(AwsKeyId key, int keyBytes, Purpose purpose) {
        GenerateDataKeyResponse response = call(
                key,
                key.uri(),
                purpose,
                client -> client.generateDataKey(request ->
                        request.keyId(key.text()).numberOfBytes(keyBytes).encryptionContext(context(purpose))));
        // KMS should answer with the key's ARN, however the request named it. Without a valid one, the envelope could
        // not be opened later.
        if (response.keyId() == null
                || AwsKeyId.parse(response.keyId()).isEmpty()
                || response.plaintext() == null
                || response.plaintext().asByteArrayUnsafe().length != keyBytes
                || response.ciphertextBlob() == null) {
            throw noKeyInAnswer(key.uri(), purpose);
        }
        return new DataKey(
                response.plaintext().asByteArray(),
                new Envelope(response.keyId(), response.ciphertextBlob().asByteArray()));
    }

    /** Opens an envelope with whichever KMS key made it. */
    public static byte[] decrypt(byte[] envelope, int keyBytes, Purpose purpose) {
        Envelope read = Envelope.fromBytes(envelope).orElseThrow(() -> damaged("AWS KMS", purpose));
        AwsKeyId arn = AwsKeyId.parse(read.encryptedBy()).orElseThrow(() -> damaged("AWS KMS", purpose));
        return decrypt(read, keyBytes, purpose, arn);
    }

    /** @param knownAs the name that the user gave the key, for messages */
    static byte[] decrypt(Envelope envelope, int keyBytes, Purpose purpose, AwsKeyId knownAs) {
        AwsKeyId arn = AwsKeyId.parse(envelope.encryptedBy()).orElseThrow(() -> damaged(knownAs.uri(), purpose));
        String name = knownAs.uri() + (arn.text().endsWith(knownAs.text()) ? "" : " (" + arn.text() + ")");
        if (envelope.ciphertext().length > MAX_CIPHERTEXT_BYTES) {
            throw damaged(name, purpose);
        }
        try {
            return decryptWith(arn, name, envelope, keyBytes, purpose);
        } catch (KeyUnavailableException failure) {
            if (arn.isMultiRegionArn() && REGIONAL.contains(failure.reason())) {
                try {
                    AwsKeyId replica = arn.replicaIn(defaultRegion().id());
                    if (!replica.text().equals(arn.text())) {
                        return decryptWith(replica, replica.uri(), envelope, keyBytes, purpose);
                    }
                } catch (SdkException | KeyUnavailableException noReplica) {
                    // Report the first failure. A refusal by the replica would make an outage look like a withheld key,
                    // and show masks.
                    failure.addSuppressed(noReplica);
                }
            }
            throw failure;
        }
    }

    private static byte[] decryptWith(AwsKeyId arn, String name, Envelope envelope, int keyBytes, Purpose purpose) {
        SdkBytes plaintext = call(
                        arn,
                        name,
                        purpose,
                        client -> client.decrypt(request -> request.keyId(arn.text())
                                .ciphertextBlob(SdkBytes.fromByteArray(envelope.ciphertext()))
                                .encryptionContext(context(purpose))))
                .plaintext();
        if (plaintext == null) {
            throw noKeyInAnswer(name, purpose);
        }
        byte[] key = plaintext.asByteArray();
        if (key.length != keyBytes) {
            throw damaged(name, purpose);
        }
        return key;
    }

    /**
     * The encryption context. KMS authenticates it, writes it to its audit log, and lets a policy set conditions on it.
     */
    private static Map<String, String> context(Purpose purpose) {
        return Map.of("tracevault:owner", purpose.owner(), "tracevault:key", purpose.keyName());
    }

    private static <T> T call(AwsKeyId key, String name, Purpose purpose, Function<KmsClient, T> request) {
        AwsFailures failures = new AwsFailures(name, purpose.keyName());
        // The SDK throws the same exception for a missing region, missing credentials and a dead network, so check each
        // in turn.
        Region region = step(() -> key.region().map(Region::of).orElseGet(AwsKms::defaultRegion), failures::noRegion);
        step(CREDENTIALS::resolveCredentials, failures::noCredentials);
        KmsClient client = step(() -> CLIENTS.computeIfAbsent(region, AwsKms::newClient), failures::badSettings);
        return step(() -> request.apply(client), failures::ofRequest);
    }

    private static <T> T step(Supplier<T> step, Function<RuntimeException, KeyUnavailableException> explanation) {
        try {
            return step.get();
        } catch (SdkException | UncheckedIOException | IllegalArgumentException | IllegalStateException e) {
            throw explanation.apply(e);
        }
    }

    private static Region defaultRegion() {
        return DefaultAwsRegionProviderChain.builder().build().getRegion();
    }

    private static KmsClient newClient(Region region) {
        return KmsClient.builder()
                .region(region)
                .credentialsProvider(CREDENTIALS)
                .httpClientBuilder(UrlConnectionHttpClient.builder()
                        .connectionTimeout(SILENCE_LIMIT)
                        .socketTimeout(SILENCE_LIMIT))
                .overrideConfiguration(settings -> settings.apiCallAttemptTimeout(ATTEMPT_LIMIT))
                .build();
    }

    private static KeyUnavailableException damaged(String name, Purpose purpose) {
        return new KeyUnavailableException(purpose.keyName(), Reason.DAMAGED, Envelope.notRecognisedBy(name));
    }

    private static KeyUnavailableException noKeyInAnswer(String name, Purpose purpose) {
        return new AwsFailures(name, purpose.keyName()).unreachable("the answer holds no key");
    }
}
