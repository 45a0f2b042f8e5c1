<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: importing this must not impose our releases of Jedis, SLF4J and JUnit. -->
  <groupId>dev.redlock</groupId>
  <artifactId>redlock-bom</artifactId>
  <version>0.2.0</version>
  <packaging>pom</packaging>

  <name>Redlock BOM</name>
  <description>The versions of Redlock's libraries.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.redlock</groupId>
        <artifactId>redlock-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.redlock</groupId>
        <artifactId>redlock-jdbc</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.redlock</groupId>
        <artifactId>redlock-kotlin</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.redlock</groupId>
        <artifactId>redlock-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.redlock</groupId>
        <artifactId>redlock-reactor</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.redlock</groupId>
        <artifactId>redlock-shedlock</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.redlock</groupId>
        <artifactId>redlock-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.redlock</groupId>
        <artifactId>redlock-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <!-- So that "mvn spotless:apply" finds the plugin in this module too. -->
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.12.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
