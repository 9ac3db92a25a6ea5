package dev.tracevault.cluster;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** Checks the Spark and Hadoop modules, which are not on the class path of the command line's LayeringTest. */
class ClusterLayeringTest {
    private static final String SPARK_MODULE = "dev.tracevault.cluster.spark..";

    private static final JavaClasses CLUSTER = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.tracevault.cluster");

    @Test
    void noClusterModuleUsesTheCommandLine() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.tracevault.cli..", "picocli..", "org.jline..", "me.tongfei..")
                .check(CLUSTER);
    }

    @Test
    void onlyTheSparkModuleUsesSpark() {
        noClasses()
                .that()
                .resideOutsideOfPackages(SPARK_MODULE)
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(SPARK_MODULE)
                .orShould()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.spark..", "scala..")
                .check(CLUSTER);
    }

    @Test
    void theServiceInterfacesDoNotUseHadoop() {
        noClasses()
                .that()
                .resideInAPackage("dev.tracevault.cluster.spi")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.hadoop..", "dev.tracevault.cluster", "dev.tracevault.cluster.internal..")
                .check(CLUSTER);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.tracevault.(**)").should().beFreeOfCycles().check(CLUSTER);
    }
}
