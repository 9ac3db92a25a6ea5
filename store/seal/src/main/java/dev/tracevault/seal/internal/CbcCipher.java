package dev.tracevault.seal.internal;

import dev.tracevault.filesystem.BulkOutputStream;
import dev.tracevault.keys.internal.secret.SecretKey;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** A part is {@code IV | CBC ciphertext | HMAC-SHA-256}: encrypt, then MAC. Each part has a cipher key of its own. */
record CbcCipher(String algorithm, int keyBytes, int blockBytes, SecretKey fileKey) implements PartCipher {
    private static final int MAC_BYTES = 32;

    /**
     * Data goes to the cipher in small steps, because the JDK uses the CPU's AES instructions only after many calls.
     */
    private static final int STEP_BYTES = 4 << 10;

    private static final int WRITE_BYTES = 256 << 10;

    @Override
    public int sealedBytes(int plainBytes) {
        return blockBytes + (plainBytes / blockBytes + 1) * blockBytes + MAC_BYTES;
    }

    @Override
    public void seal(byte[] associatedData, InputStream plain, int length, OutputStream out)
            throws IOException, GeneralSecurityException {
        byte[] iv = SecretKey.randomBytes(blockBytes);
        Mac mac = newMac(associatedData);
        OutputStream authenticated = new BulkOutputStream() {
            @Override
            public void write(byte[] bytes, int offset, int count) throws IOException {
                mac.update(bytes, offset, count);
                out.write(bytes, offset, count);
            }
        };
        authenticated.write(iv);
        transform(
                newCipher(Cipher.ENCRYPT_MODE, associatedData, iv),
                new BufferedInputStream(plain, WRITE_BYTES),
                length,
                authenticated);
        out.write(mac.doFinal());
    }

    @Override
    public void open(byte[] associatedData, InputStream sealed, int length, OutputStream out)
            throws IOException, GeneralSecurityException {
        byte[] part = new byte[length];
        new DataInputStream(sealed).readFully(part);
        int end = length - MAC_BYTES;
        Mac mac = newMac(associatedData);
        mac.update(part, 0, end);
        if (!MessageDigest.isEqual(mac.doFinal(), Arrays.copyOfRange(part, end, length))) {
            throw new GeneralSecurityException("the MAC differs");
        }
        Cipher cipher = newCipher(Cipher.DECRYPT_MODE, associatedData, Arrays.copyOf(part, blockBytes));
        transform(cipher, new ByteArrayInputStream(part, blockBytes, end), end - blockBytes, out);
    }

    private void transform(Cipher cipher, InputStream in, int length, OutputStream out)
            throws IOException, GeneralSecurityException {
        DataInputStream data = new DataInputStream(in);
        OutputStream buffered = new BufferedOutputStream(out, WRITE_BYTES);
        byte[] step = new byte[STEP_BYTES];
        byte[] result = new byte[STEP_BYTES + 2 * blockBytes];
        for (int left = length; left > 0; left -= STEP_BYTES) {
            int count = Math.min(left, STEP_BYTES);
            data.readFully(step, 0, count);
            buffered.write(result, 0, cipher.update(step, 0, count, result));
        }
        buffered.write(cipher.doFinal());
        buffered.flush();
    }

    // The algorithm is a parameter because users can ask for the weak ones, to compare their speed.
    @SuppressWarnings("InsecureCryptoUsage")
    private Cipher newCipher(int mode, byte[] associatedData, byte[] iv) throws GeneralSecurityException {
        byte[] key = derive("tracevault cipher key").newHmac().doFinal(associatedData);
        Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
        cipher.init(mode, new SecretKeySpec(key, 0, keyBytes, algorithm), new IvParameterSpec(iv));
        return cipher;
    }

    private Mac newMac(byte[] associatedData) {
        Mac mac = derive("tracevault mac key").newHmac();
        mac.update(associatedData);
        return mac;
    }

    private SecretKey derive(String context) {
        return SecretKey.derive(fileKey.exposeBytes(), context);
    }
}
