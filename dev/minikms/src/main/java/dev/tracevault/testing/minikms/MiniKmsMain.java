package dev.tracevault.testing.minikms;

import java.io.File;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.file.Files;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.kms.server.MiniKMS;

/** Serves Hadoop's KMS on loopback until standard input ends. The argument is its folder. */
public final class MiniKmsMain {
    private MiniKmsMain() {}

    public static void main(String[] arguments) throws Exception {
        File folder = new File(arguments[0]);
        String keystore = "jceks://file" + new File(folder, "kms.keystore");
        Configuration site = new Configuration(false);
        site.set("hadoop.kms.key.provider.uri", keystore);
        // Rolled and deleted keys then take effect at once.
        site.setBoolean("hadoop.kms.cache.enable", false);
        site.set("hadoop.http.temp.dir", new File(folder, "web").toString());
        try (Writer out = Files.newBufferedWriter(folder.toPath().resolve("kms-site.xml"))) {
            site.writeXml(out);
        }
        MiniKMS kms = new MiniKMS.Builder().setKmsConfDir(folder).build();
        kms.start();
        System.out.println("listening on port " + kms.getKMSUrl().getPort());
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }
}
