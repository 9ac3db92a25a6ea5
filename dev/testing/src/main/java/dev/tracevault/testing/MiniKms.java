package dev.tracevault.testing;

import java.io.File;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Hadoop's own KMS, in another JVM. Only {@code -Pslow} builds it, so its tests carry the tag "slow". */
public final class MiniKms implements KmsServer {
    private static final String AS_ADMINISTRATOR = "user.name=administrator";
    private static final int POLLS_FOR_RELOAD = 600;
    private static @Nullable MiniKms shared;

    private final Path folder;
    private final KmsProxy proxy;
    private final Set<String> refused = new TreeSet<>();
    private int keyCount;

    private MiniKms() throws IOException, InterruptedException {
        folder = ServerProcess.newFolder("minikms");
        proxy = new KmsProxy(start(folder));
    }

    /** Returns the server that all tests share, after resetting its proxy. */
    public static synchronized MiniKms shared() throws IOException, InterruptedException {
        if (shared == null) {
            shared = new MiniKms();
        }
        shared.proxy.reset();
        return shared;
    }

    /** Formats settings as a Hadoop configuration file. */
    public static String xml(Map<String, String> settings) {
        return settings.entrySet().stream()
                .map(entry -> "<property><name>" + entry.getKey() + "</name><value>" + entry.getValue()
                        + "</value></property>\n")
                .collect(Collectors.joining("", "<configuration>\n", "</configuration>\n"));
    }

    @Override
    public String newMasterKey() throws IOException, InterruptedException {
        return newMasterKey(128);
    }

    public String newMasterKey(int bits) throws IOException, InterruptedException {
        String name = "key" + ++keyCount;
        post("keys", "{\"name\": \"" + name + "\", \"length\": " + bits + "}");
        return "kms://http@" + proxy.address() + "/kms/" + name;
    }

    public void roll(String masterKey) throws IOException, InterruptedException {
        post("key/" + nameOf(masterKey), "{}");
    }

    public void delete(String masterKey) throws IOException, InterruptedException {
        proxy.administer("/kms/v1/key/" + nameOf(masterKey) + "?" + AS_ADMINISTRATOR, HttpRequest.Builder::DELETE);
    }

    /** Changes the server's access lists, and waits until it has reread them. */
    @Override
    public void refuse(String masterKey) throws IOException, InterruptedException {
        refused.add(nameOf(masterKey));
        String generate = "/kms/v1/key/" + nameOf(masterKey) + "/_eek?eek_op=generate&" + AS_ADMINISTRATOR;
        writeAccessLists(folder, refused);
        for (int poll = 0; poll < POLLS_FOR_RELOAD; poll++) {
            if (proxy.tryToAdminister(generate, HttpRequest.Builder::GET).body().contains("not authorized")) {
                return;
            }
            Thread.sleep(100);
        }
        throw new AssertionError("the KMS did not reread its access lists");
    }

    @Override
    public KmsProxy.Answer throttling() {
        return new KmsProxy.Answer(429, "Too Many Requests");
    }

    @Override
    public KmsProxy proxy() {
        return proxy;
    }

    private void post(String resource, String body) throws IOException, InterruptedException {
        proxy.administer("/kms/v1/" + resource + "?" + AS_ADMINISTRATOR, request -> request.header(
                        "Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    private static String nameOf(String masterKey) {
        return masterKey.substring(masterKey.lastIndexOf('/') + 1);
    }

    private static int start(Path folder) throws IOException, InterruptedException {
        Path built = Outside.projectRoot().resolve("dev/minikms/target");
        Outside.require(Files.exists(built.resolve("classpath.txt")), "Hadoop's KMS, which -Pslow builds");
        writeAccessLists(folder, Set.of());
        ProcessBuilder command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                // The KMS opens its keystore for every request, so use the fewest key-derivation rounds that Java
                // allows.
                "-Djdk.jceks.iterationCount=10000",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-cp",
                built.resolve("classes") + File.pathSeparator + Files.readString(built.resolve("classpath.txt")),
                "dev.tracevault.testing.minikms.MiniKmsMain",
                folder.toString());
        return ServerProcess.start(folder, command, Pattern.compile("listening on port (\\d+)\\s"));
    }

    private static void writeAccessLists(Path folder, Set<String> refused) throws IOException {
        Map<String, String> lists =
                new TreeMap<>(Map.of("default.key.acl.MANAGEMENT", "*", "default.key.acl.READ", "*"));
        for (String operation : List.of("GENERATE_EEK", "DECRYPT_EEK")) {
            lists.put("default.key.acl." + operation, "*");
            refused.forEach(name -> lists.put("key.acl." + name + "." + operation, "someone-else"));
        }
        Path draft = Files.writeString(folder.resolve("kms-acls.draft"), xml(lists));
        Files.move(draft, folder.resolve("kms-acls.xml"), StandardCopyOption.ATOMIC_MOVE);
    }
}
