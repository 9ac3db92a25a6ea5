package dev.tracevault.testing;

import java.io.IOException;
import java.net.http.HttpRequest;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * moto's stand-in for AWS KMS. Starting it points this JVM's AWS SDK at it. moto enforces neither policies nor a key's
 * state, so the proxy gives AWS's answers for those.
 */
public final class Moto implements KmsServer {
    public static final String REGION = "eu-west-1";

    private static final String SCHEME = "aws-kms://";
    private static final Pattern ARN = Pattern.compile("\"Arn\": \"([^\"]+)\"");
    private static @Nullable Moto shared;

    private final KmsProxy proxy;

    private Moto() throws IOException, InterruptedException {
        proxy = new KmsProxy(startServer());
        System.setProperty("aws.endpointUrl", endpoint());
        System.setProperty("aws.endpointUrlKms", endpoint());
        System.setProperty("aws.region", REGION);
        System.setProperty("aws.accessKeyId", "testing");
        System.setProperty("aws.secretAccessKey", "testing");
        System.setProperty("aws.disableEc2Metadata", "true");
    }

    /** Returns the server that all tests share, after resetting its proxy. */
    public static synchronized Moto shared() throws IOException, InterruptedException {
        if (shared == null) {
            shared = new Moto();
        }
        shared.proxy.reset();
        return shared;
    }

    /** Starts moto and returns its port. */
    static int startServer() throws IOException, InterruptedException {
        ProcessBuilder command =
                new ProcessBuilder(Outside.program("moto_server").toString(), "-H", "127.0.0.1", "-p", "0");
        command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        return ServerProcess.start(
                ServerProcess.newFolder("moto"),
                command,
                Pattern.compile("Running on http://127\\.0\\.0\\.1:(\\d+)\\s"));
    }

    /** An error as AWS sends it. */
    public static KmsProxy.Answer error(int status, String code) {
        return new KmsProxy.Answer(status, "{\"__type\": \"" + code + "\", \"message\": \"as the test asked\"}");
    }

    /** Replaces the AWS settings in another process's environment, so that it reaches only this server. */
    public void configure(Map<String, String> environment) {
        environment.keySet().removeIf(name -> name.startsWith("AWS_"));
        environment.putAll(Map.of(
                "AWS_ENDPOINT_URL", endpoint(),
                "AWS_REGION", REGION,
                "AWS_ACCESS_KEY_ID", "testing",
                "AWS_SECRET_ACCESS_KEY", "testing",
                "AWS_CONFIG_FILE", "/dev/null",
                "AWS_SHARED_CREDENTIALS_FILE", "/dev/null",
                "AWS_EC2_METADATA_DISABLED", "true"));
    }

    /** Returns the key's ARN. */
    public String newKey(String region) throws IOException, InterruptedException {
        return ARN.matcher(call(region, "CreateKey", "{}"))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
    }

    public void createAlias(String alias, String arn) throws IOException, InterruptedException {
        call(REGION, "CreateAlias", aliasOf(alias, arn));
    }

    public void moveAlias(String alias, String arn) throws IOException, InterruptedException {
        // moto's UpdateAlias fails.
        call(REGION, "DeleteAlias", "{\"AliasName\": \"" + alias + "\"}");
        createAlias(alias, arn);
    }

    public void disable(String masterKey) {
        proxy.answer(naming(masterKey), error(400, "DisabledException"));
    }

    @Override
    public String newMasterKey() throws IOException, InterruptedException {
        return SCHEME + newKey(REGION);
    }

    @Override
    public void refuse(String masterKey) {
        proxy.answer(naming(masterKey), error(400, "AccessDeniedException"));
    }

    @Override
    public KmsProxy.Answer throttling() {
        return error(400, "ThrottlingException");
    }

    @Override
    public KmsProxy proxy() {
        return proxy;
    }

    private String endpoint() {
        return "http://" + proxy.address();
    }

    private static Predicate<KmsProxy.Request> naming(String masterKey) {
        return request -> request.body().contains(masterKey.substring(SCHEME.length()));
    }

    private static String aliasOf(String alias, String arn) {
        return "{\"AliasName\": \"" + alias + "\", \"TargetKeyId\": \"" + arn + "\"}";
    }

    /** moto takes the service and the region from the signature's scope, and checks nothing else in it. */
    private String call(String region, String operation, String body) throws IOException, InterruptedException {
        return proxy.administer("/", request -> request.header("X-Amz-Target", "TrentService." + operation)
                .header("Content-Type", "application/x-amz-json-1.1")
                .header(
                        "Authorization",
                        "AWS4-HMAC-SHA256 Credential=testing/20260101/" + region
                                + "/kms/aws4_request, SignedHeaders=host, Signature=0")
                .POST(HttpRequest.BodyPublishers.ofString(body)));
    }
}
