package dev.tracevault.federation.plan;

import dev.tracevault.keys.internal.mask.Pseudonyms;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.TracevaultException;

/** A federation's key for pseudonyms. Each revocation replaces it. */
public record PseudonymKey(SecretKey secret) {
    public static TracevaultException missing() {
        return new TracevaultException(
                "this site was not given the federation's new key for pseudonyms; it needs a new identity from 'peer invite'");
    }

    /** Plans and published tables carry this id, so that pseudonyms made with different keys are never compared. */
    public String id() {
        return secret.id();
    }

    public Pseudonyms pseudonyms() {
        return new Pseudonyms(secret);
    }
}
