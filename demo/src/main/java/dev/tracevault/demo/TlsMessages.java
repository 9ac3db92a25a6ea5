package dev.tracevault.demo;

import java.util.List;
import java.util.Random;

/** The records of one TLS 1.3 session (RFC 8446). Random bytes stand in for keys and ciphertext. */
final class TlsMessages {
    private static final int CHANGE_CIPHER_SPEC = 20;
    private static final int HANDSHAKE = 22;
    private static final int APPLICATION_DATA = 23;
    private static final int CLIENT_HELLO = 1;
    private static final int SERVER_HELLO = 2;
    private static final int TLS_1_2 = 0x0303;
    private static final int TLS_1_3 = 0x0304;
    private static final int AES_128_GCM = 0x1301;
    private static final int AES_256_GCM = 0x1302;
    private static final int CHACHA20_POLY1305 = 0x1303;
    private static final int X25519 = 0x001D;
    private static final int SECP256R1 = 0x0017;
    private static final int ECDSA_SHA256 = 0x0403;
    private static final int RSA_PSS_SHA256 = 0x0804;
    private static final int SERVER_NAME = 0;
    private static final int SUPPORTED_GROUPS = 10;
    private static final int SIGNATURE_ALGORITHMS = 13;
    private static final int ALPN = 16;
    private static final int SUPPORTED_VERSIONS = 43;
    private static final int KEY_SHARE = 51;
    private static final int MAX_RECORD_BYTES = 16384;
    private static final int CERTIFICATES_BYTES = 2900;

    private final Random random;
    private final MessageBuilder sessionId;

    TlsMessages(Random random) {
        this.random = random;
        this.sessionId = new MessageBuilder().random(random, 32);
    }

    byte[] clientHello(String serverName, List<String> applicationProtocols) {
        MessageBuilder protocols = new MessageBuilder();
        applicationProtocols.forEach(protocol -> protocols.sized(1, new MessageBuilder().text(protocol)));
        MessageBuilder extensions = new MessageBuilder()
                .u16(SERVER_NAME)
                .sized(2, list(new MessageBuilder().u8(0).sized(2, new MessageBuilder().text(serverName))))
                .u16(SUPPORTED_GROUPS)
                .sized(2, list(new MessageBuilder().u16(X25519).u16(SECP256R1)))
                .u16(SIGNATURE_ALGORITHMS)
                .sized(2, list(new MessageBuilder().u16(ECDSA_SHA256).u16(RSA_PSS_SHA256)))
                .u16(ALPN)
                .sized(2, list(protocols))
                .u16(SUPPORTED_VERSIONS)
                .sized(2, new MessageBuilder().sized(1, new MessageBuilder().u16(TLS_1_3)))
                .u16(KEY_SHARE)
                .sized(2, list(keyShare()));
        MessageBuilder cipherSuites =
                new MessageBuilder().u16(AES_128_GCM).u16(AES_256_GCM).u16(CHACHA20_POLY1305);
        MessageBuilder noCompression = new MessageBuilder().u8(0);
        MessageBuilder hello =
                helloStart().sized(2, cipherSuites).sized(1, noCompression).sized(2, extensions);
        return record(HANDSHAKE, new MessageBuilder().u8(CLIENT_HELLO).sized(3, hello))
                .toArray();
    }

    /** The ServerHello and the rest of the server's handshake. */
    byte[] serverHandshake() {
        MessageBuilder extensions =
                new MessageBuilder().u16(SUPPORTED_VERSIONS).sized(2, new MessageBuilder().u16(TLS_1_3));
        extensions.u16(KEY_SHARE).sized(2, keyShare());
        MessageBuilder hello = helloStart().u16(AES_128_GCM).u8(0).sized(2, extensions);
        return record(HANDSHAKE, new MessageBuilder().u8(SERVER_HELLO).sized(3, hello))
                .add(record(CHANGE_CIPHER_SPEC, new MessageBuilder().u8(1)).toArray())
                .add(encrypted(CERTIFICATES_BYTES))
                .toArray();
    }

    byte[] encrypted(int length) {
        MessageBuilder records = new MessageBuilder();
        for (int left = length; left > 0; left -= MAX_RECORD_BYTES) {
            MessageBuilder ciphertext = new MessageBuilder().random(random, Math.min(left, MAX_RECORD_BYTES));
            records.add(record(APPLICATION_DATA, ciphertext).toArray());
        }
        return records.toArray();
    }

    private MessageBuilder helloStart() {
        return new MessageBuilder().u16(TLS_1_2).random(random, 32).sized(1, sessionId);
    }

    private MessageBuilder keyShare() {
        return new MessageBuilder().u16(X25519).sized(2, new MessageBuilder().random(random, 32));
    }

    private static MessageBuilder list(MessageBuilder items) {
        return new MessageBuilder().sized(2, items);
    }

    private static MessageBuilder record(int type, MessageBuilder content) {
        return new MessageBuilder().u8(type).u16(TLS_1_2).sized(2, content);
    }
}
