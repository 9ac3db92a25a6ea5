package dev.tracevault.keys.internal.master;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One of the four ways in which AWS KMS names a key: its id, its ARN, an alias or an alias's ARN. */
public final class AwsKeyId {
    public static final String FORMS = "a key id, a key's ARN, alias/NAME or an alias's ARN";
    static final String SCHEME = "aws-kms://";

    private static final String ID =
            "(?:\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|mrk-[\\p{XDigit}-]{32,36})";
    private static final String ALIAS = "alias/[\\w:/-]{1,250}";
    private static final Pattern SYNTAX = Pattern.compile(ID + "|" + ALIAS
            + "|arn:aws[a-z-]*:kms:(?<region>[a-z0-9][a-z0-9-]*):\\d{12}:(?:key/" + ID + "|" + ALIAS + ")");

    private final String text;
    private final Optional<String> region;

    private AwsKeyId(String text, Optional<String> region) {
        this.text = text;
        this.region = region;
    }

    public static Optional<AwsKeyId> parse(String text) {
        Matcher matcher = SYNTAX.matcher(text);
        return matcher.matches()
                ? Optional.of(new AwsKeyId(text, Optional.ofNullable(matcher.group("region"))))
                : Optional.empty();
    }

    String text() {
        return text;
    }

    /** The key's region, which only an ARN gives. */
    Optional<String> region() {
        return region;
    }

    /** Whether the key can have replicas in other regions. A replica's ARN differs only in the region. */
    boolean isMultiRegionArn() {
        return region.isPresent() && text.split(":", 6)[5].startsWith("key/mrk-");
    }

    AwsKeyId replicaIn(String otherRegion) {
        return new AwsKeyId(
                text.replace(":kms:" + region.orElseThrow() + ":", ":kms:" + otherRegion + ":"),
                Optional.of(otherRegion));
    }

    String uri() {
        return SCHEME + text;
    }
}
