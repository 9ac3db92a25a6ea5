package dev.tracevault.seal.internal;

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Registers Corretto's AES-GCM, and nothing else of Corretto's, ahead of the JDK's. The JDK's runs at a twentieth of
 * its full speed until a gigabyte has passed through it, and Tink uses the first provider. If the native library does
 * not load, the JDK's stays in use.
 */
final class NativeAesGcm extends Provider {
    private static final long serialVersionUID = 1;
    private static final String TRANSFORMATION = "AES/GCM/NoPadding";

    /** For fewer bytes than this, the JDK finishes sooner than the native library loads. */
    private static final int WORTHWHILE_BYTES = 8 << 20;

    private static final AtomicLong BYTES_SO_FAR = new AtomicLong();
    private static boolean tried;

    private NativeAesGcm(Service corretto) {
        super("TracevaultAesGcm", "1", "Corretto's AES-GCM");
        putService(new Service(this, "Cipher", TRANSFORMATION, corretto.getClassName(), List.of(), Map.of()) {
            @Override
            public Object newInstance(Object parameter) throws NoSuchAlgorithmException {
                return corretto.newInstance(parameter);
            }
        });
    }

    static void installFor(int bytes) {
        if (BYTES_SO_FAR.addAndGet(bytes) >= WORTHWHILE_BYTES) {
            install();
        }
    }

    private static synchronized void install() {
        if (!tried && AmazonCorrettoCryptoProvider.INSTANCE.getLoadingError() == null) {
            Security.insertProviderAt(
                    new NativeAesGcm(AmazonCorrettoCryptoProvider.INSTANCE.getService("Cipher", TRANSFORMATION)), 1);
        }
        tried = true;
    }
}
