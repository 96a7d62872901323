<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tallystick</groupId>
    <artifactId>tallystick</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tallystick-enclave</artifactId>
  <description>Trusted, internal: the verifier, the endorser, and their process.</description>

  <properties>
    <!-- The newest Java that Occlum is known to run. -->
    <maven.compiler.release>11</maven.compiler.release>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.tallystick</groupId>
      <artifactId>tallystick-protocol</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The whole trusted process: this module, the protocol, and the classes of Bouncy Castle that they use. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <minimizeJar>true</minimizeJar>
              <outputFile>${project.build.directory}/tallystick-enclave.jar</outputFile>
              <artifactSet>
                <includes>
                  <include>io.tallystick:tallystick-protocol</include>
                  <include>org.bouncycastle:bcprov-jdk18on</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>org.bouncycastle:*</artifact>
                  <includes>
                    <include>org/bouncycastle/**/*.class</include>
                    <include>META-INF/LICENSE*</include>
                  </includes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>io.tallystick.enclave.process.Main</mainClass>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
