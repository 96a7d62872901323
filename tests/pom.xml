<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tallystick</groupId>
    <artifactId>tallystick</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tallystick-tests</artifactId>
  <description>Tests that cross modules: lying hosts, models, real servers and the trust boundary.</description>

  <properties>
    <skipPitest>false</skipPitest>
    <maven.install.skip>true</maven.install.skip>
    <tallystick.placement>embedded</tallystick.placement>
    <tallystick.fullSeeds>false</tallystick.fullSeeds>
    <!-- The tests to run, as a JUnit tag expression. By default they are the fast tier. -->
    <groups>!long</groups>
    <!-- Real clusters lose their leaders when they must share two cores, so these tests have nothing beside them. -->
    <tallystick.alone>alone | (long &amp; !parallel)</tallystick.alone>
  </properties>

  <dependencies>
    <!-- These three are named here so that the mutation profile finds their classes. -->
    <dependency>
      <groupId>io.tallystick</groupId>
      <artifactId>tallystick-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tallystick</groupId>
      <artifactId>tallystick-client</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tallystick</groupId>
      <artifactId>tallystick-enclave</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tallystick</groupId>
      <artifactId>tallystick-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.lettuce</groupId>
      <artifactId>lettuce-core</artifactId>
      <version>7.9.0.RELEASE</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.tallystick</groupId>
      <artifactId>tallystick-bench</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.hydromatic</groupId>
      <artifactId>sql-logic-test</artifactId>
      <version>0.3</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>sqlline</groupId>
      <artifactId>sqlline</artifactId>
      <version>1.12.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
      <version>7.0.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <version>42.7.15</version>
      <scope>test</scope>
    </dependency>
    <!-- SQLLine runs on the JLine that it was built for. -->
    <dependency>
      <groupId>org.jline</groupId>
      <artifactId>jline-reader</artifactId>
      <version>3.21.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <systemPropertyVariables>
            <tallystick.placement>${tallystick.placement}</tallystick.placement>
            <tallystick.fullSeeds>${tallystick.fullSeeds}</tallystick.fullSeeds>
            <!-- Without the sign, Maven would take the placeholder for an empty property of its own. -->
            <tallystick.fork>+${surefire.forkNumber}</tallystick.fork>
            <!-- The simulator tears thousands of writes, and each would be reported. -->
            <org.slf4j.simpleLogger.log.io.tallystick>error</org.slf4j.simpleLogger.log.io.tallystick>
            <org.slf4j.simpleLogger.log.io.tallystick.recovery.replica>off</org.slf4j.simpleLogger.log.io.tallystick.recovery.replica>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <groups>(${groups}) &amp; !(${tallystick.alone})</groups>
              <forkCount>2</forkCount>
              <!-- This starts the long SQL tests early, so that the forks end at about the same time. -->
              <runOrder>reversealphabetical</runOrder>
              <!-- Each fork has one core, on which G1's threads and small young generation only cost time. -->
              <argLine>${test.options} -XX:+UseSerialGC -Xms1g -XX:MaxNewSize=256m</argLine>
            </configuration>
          </execution>
          <execution>
            <id>alone</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <groups>(${groups}) &amp; (${tallystick.alone})</groups>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Both tiers, with all the simulators' seeds. -->
    <profile>
      <id>long</id>
      <properties>
        <groups>long | !long</groups>
        <tallystick.fullSeeds>true</tallystick.fullSeeds>
      </properties>
    </profile>
    <!-- The lying-host, crash and cluster tests, with each verifier in a trusted process. -->
    <profile>
      <id>process</id>
      <properties>
        <tallystick.placement>process</tallystick.placement>
        <test>**/lying/*Test,CrashTest,ServerTest,NeighboursTest,**/cluster/*Test</test>
      </properties>
    </profile>
    <!-- An hour on three nodes, with kills and splits. -->
    <profile>
      <id>soak</id>
      <properties>
        <test>Soak</test>
        <surefire.failIfNoSpecifiedTests>false</surefire.failIfNoSpecifiedTests>
      </properties>
    </profile>
    <!-- Writes the tests' class path, with Jazzer on it, for the script tests/fuzz. -->
    <profile>
      <id>fuzz</id>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <phase>test-compile</phase>
                <goals>
                  <goal>build-classpath</goal>
                </goals>
                <configuration>
                  <outputFile>${project.build.directory}/fuzz.classpath</outputFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
