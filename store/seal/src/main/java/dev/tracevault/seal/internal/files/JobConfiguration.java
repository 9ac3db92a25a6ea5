package dev.tracevault.seal.internal.files;

import dev.tracevault.filesystem.HadoopSettings;
import dev.tracevault.io.FileErrors;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.seal.internal.SealCipher;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A sealing job as a Hadoop XML configuration describes it. */
public record JobConfiguration(Path file, Map<String, String> properties) {
    public static JobConfiguration read(Path file) {
        Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        try {
            HadoopSettings.read(file).forEach((name, value) -> properties.put(name, value.strip()));
        } catch (IOException e) {
            throw FileErrors.cannot("read", file, e);
        }
        return new JobConfiguration(file, properties);
    }

    /**
     * The path that a property gives. As in Hadoop, an absolute path is on {@code fs.defaultFS}, if the file sets that.
     */
    public String place(String property) {
        String value = properties.getOrDefault(property, "");
        if (value.isEmpty()) {
            throw new TracevaultException(file + " lacks the property " + property);
        }
        return value.startsWith("/")
                ? properties.getOrDefault("fs.defaultFS", "").replaceFirst("/$", "") + value
                : value;
    }

    public Optional<SealCipher> cipher() {
        return Optional.ofNullable(properties.get("algorithm")).map(name -> switch (name.toUpperCase(Locale.ROOT)) {
            case "AES" -> SealCipher.AES_CBC;
            case "DESEDE" -> SealCipher.DESEDE_CBC;
            case "DES" -> SealCipher.DES_CBC;
            default ->
                throw new TracevaultException(
                        "the algorithm in " + file + " must be AES, DES or DESede, not '" + name + "'");
        });
    }
}
