package dev.tracevault.vault.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tracevault.io.JsonObject;
import dev.tracevault.keys.internal.KeyNames;
import dev.tracevault.keys.internal.Keystore;
import dev.tracevault.keys.internal.MasterKeys;
import dev.tracevault.keys.internal.Signer;
import dev.tracevault.keys.internal.SigningKey;
import dev.tracevault.keys.internal.WrappedKey;
import dev.tracevault.keys.internal.secret.SecretKey;
import dev.tracevault.model.Digests;
import dev.tracevault.model.TracevaultException;
import dev.tracevault.vault.folder.Layout;
import dev.tracevault.vault.policy.ColumnPolicy;
import dev.tracevault.vault.policy.PolicyHistory;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The content of {@code vault.json}. Its signer never changes.
 *
 * @param digest SHA-256 of the file, which each commit records
 */
public record Manifest(Signer signer, PolicyHistory policies, List<WrappedKey> keys, String digest, String text) {
    private static final int FORMAT = 2;

    public ColumnPolicy policy() {
        return policies.current();
    }

    /** Whether this could be the manifest that the vault was created with. */
    boolean mayBeFirst() {
        return policies.earlier().isEmpty()
                && keys.stream().allMatch(key -> key.versions().size() == 1);
    }

    /** The content for a new vault, with fresh keys. */
    public static byte[] generate(ColumnPolicy policy, MasterKeyChoice masterKeys, Keystore keystore) {
        SigningKey signing = SigningKey.generate();
        List<String> names = Stream.concat(policy.keyNames().stream(), Stream.of(KeyNames.SIGNING))
                .toList();
        masterKeys.check(names, keystore);
        List<WrappedKey> keys = names.stream()
                .map(name -> WrappedKey.wrap(
                        signing.signer().vaultId(),
                        name,
                        List.of(name.equals(KeyNames.SIGNING) ? signing.secret() : SecretKey.generate()),
                        masterKeys.uriFor(name).orElse(MasterKeys.KEYSTORE),
                        keystore))
                .toList();
        return sign(new PolicyHistory(List.of(policy)), keys, signing);
    }

    public static byte[] sign(PolicyHistory policies, List<WrappedKey> keys, SigningKey signing) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("format", FORMAT);
        json.put("id", signing.signer().vaultId().toString());
        json.put("signer", signing.signer().hex());
        json.put("columnPolicy", policies.current().toJson());
        if (!policies.earlier().isEmpty()) {
            json.put(
                    "earlierPolicies",
                    policies.earlier().stream().map(ColumnPolicy::toJson).toList());
        }
        json.put("keys", keys.stream().map(WrappedKey::toJson).toList());
        return signing.sign(json);
    }

    /**
     * Reads the manifest and checks its signature against the signer that it names. The caller must decide whether to
     * trust that signer.
     */
    public static Manifest read(Layout layout) {
        byte[] content = layout.store()
                .readIfPresent(layout.manifest())
                .orElseThrow(() -> new TracevaultException(
                        Files.isDirectory(layout.log())
                                ? layout.manifest() + " is missing; restore it from a backup"
                                : "there is no vault at " + layout.folder() + "; ingest something to create one"));
        return parse(content, layout);
    }

    public static Manifest parse(byte[] content, Layout layout) {
        JsonObject json = JsonObject.parse(content, layout.manifest().toString(), FORMAT);
        Signer signer = json.parsed("signer", Signer::new);
        if (!signer.hasSigned(content)) {
            throw JsonObject.damaged(layout.manifest().toString(), "its signature does not match");
        }
        List<JsonObject> earlier = json.has("earlierPolicies") ? json.objects("earlierPolicies") : List.of();
        return new Manifest(
                signer,
                new PolicyHistory(Stream.concat(earlier.stream(), Stream.of(json.object("columnPolicy")))
                        .map(ColumnPolicy::fromJson)
                        .toList()),
                json.objects("keys").stream().map(WrappedKey::fromJson).toList(),
                Digests.sha256Hex(content),
                new String(content, UTF_8));
    }
}
