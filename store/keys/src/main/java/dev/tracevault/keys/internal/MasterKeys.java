package dev.tracevault.keys.internal;

import dev.tracevault.keys.internal.master.AwsMasterKey;
import dev.tracevault.keys.internal.master.HadoopMasterKey;
import dev.tracevault.keys.internal.master.MasterKey;
import dev.tracevault.model.TracevaultException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds master keys by their URIs. */
public final class MasterKeys {
    public static final String KEYSTORE = "keystore:";

    private static final Pattern LOCAL = Pattern.compile(KEYSTORE + "([\\w.-]{0,63})");

    private MasterKeys() {}

    /** Checks only the URI's syntax, and contacts no KMS. */
    public static MasterKey resolve(String uri, Keystore keystore) {
        Matcher local = LOCAL.matcher(uri);
        if (local.matches()) {
            return new KeystoreMasterKey(keystore, local.group(1));
        }
        if (uri.startsWith("aws-kms:")) {
            return new AwsMasterKey(uri);
        }
        if (uri.startsWith("kms:")) {
            return new HadoopMasterKey(uri);
        }
        throw new TracevaultException("'" + uri + "' names no master key; use keystore:, keystore:LABEL,"
                + " aws-kms://KEY-ID-OR-ARN-OR-ALIAS or kms://http@HOST:PORT/kms/KEY");
    }

    public static boolean isLocal(String uri) {
        return uri.startsWith(KEYSTORE);
    }
}
