<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tracevault</groupId>
    <artifactId>tracevault</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>tracevault-key-provider</artifactId>
  <description>One jar with which Hive and stock Spark decrypt a vault's columns</description>

  <dependencies>
    <!-- Optional, so that whoever depends on the jar does not get its content twice. -->
    <dependency>
      <groupId>dev.tracevault</groupId>
      <artifactId>tracevault-vault</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <outputFile>${project.build.directory}/tracevault-key-provider.jar</outputFile>
              <!-- Hive and Spark already have Hadoop and ORC. -->
              <artifactSet>
                <includes>
                  <include>dev.tracevault:*</include>
                  <include>com.fasterxml.jackson.*:*</include>
                  <include>org.bouncycastle:*</include>
                  <include>org.reactivestreams:*</include>
                  <include>software.amazon.awssdk:*</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/*.SF</exclude>
                    <exclude>META-INF/*.DSA</exclude>
                    <exclude>META-INF/*.RSA</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>META-INF/services/java.security.Provider</exclude>
                    <exclude>module-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <!-- Hive and Spark have other versions of these libraries. -->
              <relocations>
                <relocation>
                  <pattern>com.fasterxml.</pattern>
                  <shadedPattern>dev.tracevault.shaded.com.fasterxml.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.bouncycastle.</pattern>
                  <shadedPattern>dev.tracevault.shaded.org.bouncycastle.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>software.amazon.awssdk.</pattern>
                  <shadedPattern>dev.tracevault.shaded.software.amazon.awssdk.</shadedPattern>
                </relocation>
              </relocations>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
