package dev.tracevault.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.tracevault.testing.Compatibility;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** It is in this module because no other has every library on its class path. */
class JavaSurfaceTest {
    private static final List<String> SURFACE = new ClassFileImporter()
                    .withImportOption(location -> !location.contains("/internal/"))
                    .importPackages(
                            "dev.tracevault.cluster",
                            "dev.tracevault.keys",
                            "dev.tracevault.query",
                            "dev.tracevault.seal")
                    .stream()
                    .map(JavaClass::reflect)
                    .filter(type -> Modifier.isPublic(type.getModifiers()))
                    .flatMap(JavaSurfaceTest::describe)
                    .toList();

    @Test
    void publicClassesAndMembersAreAsRecorded() throws IOException {
        Compatibility.requireAsRecorded("java", SURFACE);
    }

    @Test
    void noSignatureShowsAnInternalType() {
        assertThat(SURFACE).isNotEmpty().noneMatch(line -> line.contains(".internal."));
    }

    private static Stream<String> describe(Class<?> type) {
        Stream<String> parents = Stream.concat(
                        Stream.ofNullable(type.getGenericSuperclass()), Stream.of(type.getGenericInterfaces()))
                .map(parent -> type.getName() + " is " + parent.getTypeName());
        Stream<String> members = Stream.<Member[]>of(
                        type.getDeclaredConstructors(), type.getDeclaredMethods(), type.getDeclaredFields())
                .flatMap(Stream::of)
                .filter(member -> Modifier.isPublic(member.getModifiers()) && !member.isSynthetic())
                .map(member -> member instanceof Field field
                        ? field.toGenericString()
                        : ((Executable) member).toGenericString());
        return Stream.concat(parents, members);
    }
}
