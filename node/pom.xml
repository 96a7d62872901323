<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tallystick</groupId>
    <artifactId>tallystick</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tallystick-node</artifactId>
  <description>Host, internal: the server, which wires shards, logs and verifiers together.</description>

  <dependencies>
    <dependency>
      <groupId>io.tallystick</groupId>
      <artifactId>tallystick-recovery</artifactId>
    </dependency>
    <dependency>
      <groupId>io.tallystick</groupId>
      <artifactId>tallystick-enclave</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-base</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-registry-prometheus</artifactId>
      <version>1.18.0</version>
    </dependency>
  </dependencies>
</project>
