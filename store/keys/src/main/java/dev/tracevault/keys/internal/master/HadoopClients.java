package dev.tracevault.keys.internal.master;

import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.KMS_CLIENT_ENC_KEY_CACHE_LOW_WATERMARK;
import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.KMS_CLIENT_ENC_KEY_CACHE_SIZE;
import static org.apache.hadoop.fs.CommonConfigurationKeysPublic.KMS_CLIENT_TIMEOUT_SECONDS;

import dev.tracevault.model.TracevaultException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProviderCryptoExtension;
import org.apache.hadoop.crypto.key.kms.KMSClientProvider;
import org.apache.hadoop.security.UserGroupInformation;

/** The process's Hadoop KMS clients, set up as Hadoop's own commands would be. Thread-safe. */
final class HadoopClients {
    private static final String FOLDER_VARIABLE = "HADOOP_CONF_DIR";
    private static final String TIMEOUT_SECONDS = "10";

    /** A client keeps the cookie of the first user that it signs in, so each user needs a separate client. */
    private record Login(URI server, String user) {}

    private static final Map<Login, KeyProviderCryptoExtension> CLIENTS = new HashMap<>();

    private HadoopClients() {}

    static synchronized KeyProviderCryptoExtension of(URI server) throws IOException {
        if (!UserGroupInformation.isInitialized()) {
            UserGroupInformation.setConfiguration(settings());
        }
        Login login = new Login(server, UserGroupInformation.getCurrentUser().getUserName());
        KeyProviderCryptoExtension client = CLIENTS.get(login);
        if (client == null) {
            client = KeyProviderCryptoExtension.createKeyProviderCryptoExtension(
                    new KMSClientProvider.Factory().createProvider(server, settings()));
            CLIENTS.put(login, client);
        }
        return client;
    }

    private static Configuration settings() {
        // Leave out Hadoop's defaults, which would hide whether the site has set a timeout.
        Configuration settings = new Configuration(false);
        settings.addResource("core-site.xml");
        String folder = System.getenv().getOrDefault(FOLDER_VARIABLE, "");
        if (!folder.isEmpty()) {
            addFolder(settings, Path.of(folder));
        }
        try {
            settings.setIfUnset(KMS_CLIENT_TIMEOUT_SECONDS, TIMEOUT_SECONDS);
        } catch (RuntimeException unreadable) {
            throw new TracevaultException(
                    "cannot read Hadoop's settings (" + Causes.summary(unreadable)
                            + "); check core-site.xml and ssl-client.xml in " + FOLDER_VARIABLE,
                    unreadable);
        }
        // Use the smallest cache that the client allows. By default it generates hundreds of keys in advance.
        settings.setInt(KMS_CLIENT_ENC_KEY_CACHE_SIZE, 1);
        settings.setFloat(KMS_CLIENT_ENC_KEY_CACHE_LOW_WATERMARK, 1);
        return settings;
    }

    private static void addFolder(Configuration settings, Path folder) {
        if (!Files.isDirectory(folder)) {
            throw new TracevaultException(FOLDER_VARIABLE + " is " + folder
                    + ", which is not a folder; set it to the folder that holds core-site.xml, or unset it");
        }
        Stream.of("core-site.xml", "ssl-client.xml")
                .map(folder::resolve)
                .filter(Files::exists)
                .forEach(file -> settings.addResource(new org.apache.hadoop.fs.Path(file.toUri())));
    }
}
