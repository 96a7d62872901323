<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.tallystick</groupId>
    <artifactId>tallystick</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>tallystick-owner-tools</artifactId>
  <description>Trusted, internal: what the owner does with secrets: creation, backups, generations, membership and attestation.</description>

  <dependencies>
    <dependency>
      <groupId>io.tallystick</groupId>
      <artifactId>tallystick-node</artifactId>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
    </dependency>
  </dependencies>
</project>
