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

  <artifactId>tracevault-http</artifactId>
  <description>The web server: the API, uploads, metrics and the dashboard</description>

  <dependencies>
    <dependency>
      <groupId>dev.tracevault</groupId>
      <artifactId>tracevault-federation</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
      <version>3.2.2</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.tracevault</groupId>
      <artifactId>tracevault-ingest</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.tracevault</groupId>
      <artifactId>tracevault-query</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.javalin</groupId>
      <artifactId>javalin</artifactId>
      <version>6.7.0</version>
    </dependency>
    <dependency>
      <groupId>dev.tracevault</groupId>
      <artifactId>tracevault-net</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.tracevault</groupId>
      <artifactId>tracevault-dashboard</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
