<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.redlock</groupId>
    <artifactId>redlock-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>redlock-kotlin</artifactId>
  <name>Redlock for Kotlin</name>
  <description>Coroutines under a distributed lock.</description>

  <properties>
    <!-- The libraries are those of Spring Boot 3.5. The compiler is newer, to run on JDK 25. -->
    <kotlin.version>1.9.25</kotlin.version>
    <kotlin-coroutines.version>1.8.1</kotlin-coroutines.version>
    <kotlin-compiler.version>2.2.21</kotlin-compiler.version>
    <!-- Javadoc cannot read Kotlin. IDEs show the comments from the source jar. -->
    <maven.javadoc.skip>true</maven.javadoc.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.redlock</groupId>
      <artifactId>redlock-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-stdlib</artifactId>
      <version>${kotlin.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlinx</groupId>
      <artifactId>kotlinx-coroutines-core-jvm</artifactId>
      <version>${kotlin-coroutines.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.redlock</groupId>
      <artifactId>redlock-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <!-- The starter has no Kotlin compiler, so its suspending methods are tested here. -->
    <dependency>
      <groupId>dev.redlock</groupId>
      <artifactId>redlock-spring-boot-starter</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-reflect</artifactId>
      <version>${kotlin.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.kotlinx</groupId>
      <artifactId>kotlinx-coroutines-reactor</artifactId>
      <version>${kotlin-coroutines.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.projectreactor</groupId>
      <artifactId>reactor-core</artifactId>
      <version>${reactor.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <sourceDirectory>src/main/kotlin</sourceDirectory>
    <testSourceDirectory>src/test/kotlin</testSourceDirectory>
    <plugins>
      <plugin>
        <groupId>org.jetbrains.kotlin</groupId>
        <artifactId>kotlin-maven-plugin</artifactId>
        <version>${kotlin-compiler.version}</version>
        <configuration>
          <!-- Kotlin 1.9 can still read what language version 2.0 writes. -->
          <languageVersion>2.0</languageVersion>
          <apiVersion>1.9</apiVersion>
          <jvmTarget>17</jvmTarget>
          <javaParameters>true</javaParameters>
          <args>
            <arg>-Xjdk-release=17</arg>
            <arg>-Xsuppress-version-warnings</arg>
            <arg>-Werror</arg>
          </args>
        </configuration>
        <executions>
          <execution>
            <id>compile</id>
            <phase>process-sources</phase>
            <goals>
              <goal>compile</goal>
            </goals>
          </execution>
          <execution>
            <id>test-compile</id>
            <goals>
              <goal>test-compile</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/main/java</root>
              </compileSourceRoots>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- Spring calls a suspending method in another way if Reactor is missing. -->
          <execution>
            <id>without-reactor</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <includes>
                <include>**/AnnotatedTest.*</include>
              </includes>
              <reportNameSuffix>without-reactor</reportNameSuffix>
              <classpathDependencyExcludes>
                <exclude>io.projectreactor:reactor-core</exclude>
                <exclude>org.reactivestreams:reactive-streams</exclude>
                <exclude>org.jetbrains.kotlinx:kotlinx-coroutines-reactive</exclude>
                <exclude>org.jetbrains.kotlinx:kotlinx-coroutines-reactor</exclude>
              </classpathDependencyExcludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
