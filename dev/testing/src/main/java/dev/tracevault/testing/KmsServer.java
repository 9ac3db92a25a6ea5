package dev.tracevault.testing;

import java.io.IOException;

/** A real KMS on loopback, behind a proxy. One of each kind serves all the tests in a JVM. */
public interface KmsServer {
    /** Creates a key, and returns its URI as a master key. */
    String newMasterKey() throws IOException, InterruptedException;

    /** Takes away everyone's right to use the key. */
    void refuse(String masterKey) throws IOException, InterruptedException;

    /** The answer with which this kind of KMS says that it is too busy. */
    KmsProxy.Answer throttling();

    KmsProxy proxy();
}
