<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.redlock</groupId>
    <artifactId>redlock-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>redlock-api-check</artifactId>
  <name>Redlock API check</name>
  <description>Compares the public API of each published module with its api.txt.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <!-- So that the published modules are built first. These bring the others. -->
  <dependencies>
    <dependency>
      <groupId>dev.redlock</groupId>
      <artifactId>redlock-kotlin</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.redlock</groupId>
      <artifactId>redlock-shedlock</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
