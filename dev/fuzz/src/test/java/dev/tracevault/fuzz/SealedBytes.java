package dev.tracevault.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.Digests;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Writes the sealed format without the product's writer, so that it can authenticate what that would never write. */
final class SealedBytes {
    private static final int BLOCK_BYTES = 16;
    private static final int DIGEST_BYTES = 32;

    private SealedBytes() {}

    static byte[] header(byte[] json) {
        ByteBuffer header = ByteBuffer.allocate(12 + json.length + DIGEST_BYTES);
        header.put("\211TVSEAL\n".getBytes(ISO_8859_1)).putInt(json.length).put(json);
        return header.put(Digests.sha256().digest(Arrays.copyOf(header.array(), header.position())))
                .array();
    }

    static int cbcLength(int plainBytes) {
        return (plainBytes / BLOCK_BYTES + 2) * BLOCK_BYTES + DIGEST_BYTES;
    }

    /** The last piece is the index. */
    static byte[] inCbc(byte[] json, byte[] fileKey, List<byte[]> pieces) throws IOException, GeneralSecurityException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(file);
        byte[] header = header(json);
        out.write(header);
        for (int number = 0; number < pieces.size(); number++) {
            boolean isIndex = number == pieces.size() - 1;
            byte[] part = encrypt(
                    fileKey,
                    ByteBuffer.allocate(DIGEST_BYTES + Long.BYTES)
                            .put(header, header.length - DIGEST_BYTES, DIGEST_BYTES)
                            .putLong(isIndex ? -1 : number)
                            .array(),
                    pieces.get(number));
            if (isIndex) {
                out.writeInt(0);
            }
            out.writeInt(part.length);
            out.write(part);
            if (isIndex) {
                out.writeInt(part.length);
            }
        }
        return file.toByteArray();
    }

    private static byte[] encrypt(byte[] fileKey, byte[] associatedData, byte[] plain) throws GeneralSecurityException {
        byte[] iv = new byte[BLOCK_BYTES];
        byte[] key =
                SecretKey.derive(fileKey, "tracevault cipher key").newHmac().doFinal(associatedData);
        Cipher cipher = Cipher.getInstance("AES/CBC/PKCS5Padding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new IvParameterSpec(iv));
        ByteBuffer part = ByteBuffer.allocate(cbcLength(plain.length)).put(iv).put(cipher.doFinal(plain));
        Mac mac = SecretKey.derive(fileKey, "tracevault mac key").newHmac();
        mac.update(associatedData);
        mac.update(part.array(), 0, part.position());
        return part.put(mac.doFinal()).array();
    }
}
