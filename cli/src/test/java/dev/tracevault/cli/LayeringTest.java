package dev.tracevault.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class LayeringTest {
    /** A module may use only those before it. */
    private static final List<String> MODULES = List.of(
            "model",
            "io",
            "net",
            "text",
            "capture",
            "netflow",
            "logs",
            "filesystem",
            "keys",
            "seal",
            "vault",
            "ingest",
            "query",
            "federation",
            "collector",
            "http",
            "demo",
            "cluster.spi",
            "cli");

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("dev/tracevault/testing/"))
            .importPackages("dev.tracevault");

    @Test
    void everyClassIsInAKnownModule() {
        classes().should().resideInAnyPackage(packages(MODULES)).check(PRODUCT);
    }

    @Test
    void dependenciesPointOneWay() {
        for (int layer = 1; layer < MODULES.size(); layer++) {
            forbid(MODULES.subList(0, layer), packages(MODULES.subList(layer, MODULES.size())));
        }
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.tracevault.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void decodersKnowNothingOfStorageOrSql() {
        forbid(
                List.of("model", "capture", "netflow", "logs"),
                "org.apache.hadoop..",
                "org.apache.orc..",
                "org.duckdb..",
                "java.sql..");
    }

    @Test
    void theCommandLineReachesDataOnlyThroughOtherModules() {
        forbid(
                List.of("cli"),
                "dev.tracevault.capture..",
                "org.apache.hadoop..",
                "org.apache.orc..",
                "org.duckdb..",
                "java.sql..");
    }

    @Test
    void onlyTheCommandLineKnowsTheTerminal() {
        forbid(MODULES.subList(0, MODULES.indexOf("cli")), "picocli..", "org.jline..", "me.tongfei..");
    }

    private static void forbid(List<String> modules, String... forbidden) {
        noClasses()
                .that()
                .resideInAnyPackage(packages(modules))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(forbidden)
                .check(PRODUCT);
    }

    private static String[] packages(List<String> modules) {
        return modules.stream().map(module -> "dev.tracevault." + module + "..").toArray(String[]::new);
    }
}
