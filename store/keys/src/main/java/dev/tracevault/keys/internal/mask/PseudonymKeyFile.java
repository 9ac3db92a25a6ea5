package dev.tracevault.keys.internal.mask;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.DurableFiles;
import dev.tracevault.io.FileErrors;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A file that keeps a key for pseudonyms, so that several exports can be joined. It holds the key as hex digits. */
public final class PseudonymKeyFile {
    private static final Pattern KEY = Pattern.compile("\\s*(\\p{XDigit}{" + 2 * SecretKey.KEY_BYTES + "})\\s*");
    private static final int MAX_BYTES = 1024;

    private PseudonymKeyFile() {}

    /** If there is no such file, makes one with a new key, for its owner alone. Returns whether it did. */
    public static boolean createIfAbsent(Path file) {
        String digits = HexFormat.of().formatHex(SecretKey.generate().exposeBytes());
        return !Files.exists(file) && DurableFiles.createPrivate(file, (digits + "\n").getBytes(UTF_8));
    }

    public static SecretKey read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            Matcher key = KEY.matcher(new String(in.readNBytes(MAX_BYTES), UTF_8));
            if (!key.matches()) {
                throw new TracevaultException(
                        file
                                + " is not a key for pseudonyms, which is 64 hex digits; name a file that does not exist yet to make one");
            }
            return new SecretKey(HexFormat.of().parseHex(key.group(1)));
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
    }
}
