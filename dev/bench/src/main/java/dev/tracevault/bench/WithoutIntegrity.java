package dev.tracevault.bench;

import java.security.MessageDigestSpi;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import java.security.SignatureSpi;
import java.util.Arrays;

/**
 * Runs the main class named by the first argument with digests and signatures that do nothing. The product has no switch
 * for that, and must not have one.
 */
public final class WithoutIntegrity extends Provider {
    private static final long serialVersionUID = 1;

    private WithoutIntegrity() {
        super("WithoutIntegrity", "1", "Digests and signatures that cost nothing");
        put("MessageDigest.SHA-256", NoDigest.class.getName());
        put("Signature.Ed25519", NoSignature.class.getName());
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Security.insertProviderAt(new WithoutIntegrity(), 1);
        Object others = Arrays.copyOfRange(arguments, 1, arguments.length);
        Class.forName(arguments[0]).getMethod("main", String[].class).invoke(null, others);
    }

    /** Every digest is zero. */
    public static final class NoDigest extends MessageDigestSpi {
        @Override
        protected void engineUpdate(byte input) {}

        @Override
        protected void engineUpdate(byte[] input, int offset, int length) {}

        @Override
        protected byte[] engineDigest() {
            return new byte[32];
        }

        @Override
        protected void engineReset() {}
    }

    /** Every signature is zero, and good. */
    public static final class NoSignature extends SignatureSpi {
        @Override
        protected void engineInitVerify(PublicKey key) {}

        @Override
        protected void engineInitSign(PrivateKey key) {}

        @Override
        protected void engineUpdate(byte input) {}

        @Override
        protected void engineUpdate(byte[] input, int offset, int length) {}

        @Override
        protected byte[] engineSign() {
            return new byte[64];
        }

        @Override
        protected boolean engineVerify(byte[] signature) {
            return true;
        }

        @Override
        @Deprecated
        protected void engineSetParameter(String name, Object value) {
            throw new UnsupportedOperationException();
        }

        @Override
        @Deprecated
        protected Object engineGetParameter(String name) {
            throw new UnsupportedOperationException();
        }
    }
}
