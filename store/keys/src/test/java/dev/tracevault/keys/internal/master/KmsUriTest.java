package dev.tracevault.keys.internal.master;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tracevault.model.TracevaultException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KmsUriTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "aws-kms://",
                "aws-kms://evidence",
                "aws-kms://alias/",
                "aws-kms:alias/evidence",
                "aws-kms://alias/two words",
                "aws-kms://arn:aws:s3:::bucket",
                "aws-kms://arn:aws:kms:a.b/c:111122223333:alias/evidence"
            })
    void aMalformedAwsUriIsShownTheForms(String uri) {
        assertThatThrownBy(() -> new AwsMasterKey(uri))
                .isInstanceOf(TracevaultException.class)
                .hasMessageContainingAll(uri, "alias/NAME");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "kms://",
                "kms://localhost:9600/kms/key",
                "kms://ftp@localhost:9600/kms/key",
                "kms://http@localhost/kms/key",
                "kms://http@localhost:9600/kms",
                "kms://http@localhost:9600/kms/",
                "kms://http@localhost:9600/kms/key@0"
            })
    void aMalformedHadoopUriIsShownTheForm(String uri) {
        assertThatThrownBy(() -> new HadoopMasterKey(uri))
                .isInstanceOf(TracevaultException.class)
                .hasMessageContainingAll(uri, "HOST:PORT/kms/KEYNAME");
    }

    @ParameterizedTest
    @CsvSource({
        "AwsMasterKey, aws-kms://1234abcd-12ab-34cd-56ef-1234567890ab",
        "AwsMasterKey, aws-kms://mrk-1234abcd12ab34cd56ef1234567890ab",
        "AwsMasterKey, aws-kms://alias/team/evidence",
        "AwsMasterKey, aws-kms://arn:aws-us-gov:kms:us-gov-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab",
        "HadoopMasterKey, kms://https@localhost;127.0.0.1:9600/kms/evidence.2026"
    })
    void namingAKeyLoadsNoClient(String className, String uri) throws Exception {
        URL[] ourClasses = Stream.of(MasterKey.class, TracevaultException.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        try (URLClassLoader withoutLibraries = new URLClassLoader(ourClasses, ClassLoader.getPlatformClassLoader())) {
            Class<?> type = withoutLibraries.loadClass(MasterKey.class.getPackageName() + "." + className);
            assertThatCode(() -> type.getConstructor(String.class).newInstance(uri))
                    .doesNotThrowAnyException();
        }
    }

    @ParameterizedTest
    @CsvSource({"kms://http@a%s:1/kms/key, ;a", "kms://http@a:1%s/key, /a"})
    void aHadoopUriOfThousandsOfPiecesIsRefused(String form, String piece) {
        assertThatThrownBy(() -> new HadoopMasterKey(form.formatted(piece.repeat(30_000))))
                .isInstanceOf(TracevaultException.class);
    }
}
