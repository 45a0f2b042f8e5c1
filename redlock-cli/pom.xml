<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.redlock</groupId>
    <artifactId>redlock-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>redlock-cli</artifactId>
  <name>Redlock command line</name>
  <description>Runs commands under a lock, and inspects, repairs and examines a deployment.</description>

  <properties>
    <!-- An application: what is published is the archive. -->
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.redlock</groupId>
      <artifactId>redlock-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- The core uses Jedis at its connection level, which needs none of its dependencies. -->
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <scope>runtime</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <!-- Starts the nodes of `demo` and `dev`. -->
    <dependency>
      <groupId>dev.redlock</groupId>
      <artifactId>redlock-testkit</artifactId>
      <version>${project.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>com.grack</groupId>
      <artifactId>nanojson</artifactId>
      <version>1.10</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- An old Java must be able to run Start, which tells the user that it is too old. -->
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-compile</id>
            <configuration>
              <excludes>
                <exclude>dev/redlock/cli/Start.java</exclude>
              </excludes>
            </configuration>
          </execution>
          <execution>
            <id>start</id>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <release>8</release>
              <includes>
                <include>dev/redlock/cli/Start.java</include>
              </includes>
              <compilerArgs combine.children="append">
                <arg>-Xlint:-options</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>dev.redlock.cli.Start</mainClass>
              <addClasspath>true</addClasspath>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>redlock-${project.version}</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
              <descriptors>
                <descriptor>src/dist/assembly.xml</descriptor>
              </descriptors>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- The *IT classes drive the start script of the unpacked archive. -->
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <version>3.7.0</version>
        <configuration>
          <useModulePath>false</useModulePath>
          <systemPropertyVariables>
            <redlock.root>${maven.multiModuleProjectDirectory}</redlock.root>
            <redlock.archive>${project.build.directory}/redlock-${project.version}.tar.gz</redlock.archive>
            <redlock.version>${project.version}</redlock.version>
            <junit.jupiter.execution.timeout.default>3m</junit.jupiter.execution.timeout.default>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>lint</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <executions>
              <execution>
                <id>start</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.args} ${nullaway.args}</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
