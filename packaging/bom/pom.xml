<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- It has no parent, whose versions of other libraries it would pass on to its users. -->
  <groupId>dev.ringway</groupId>
  <artifactId>ringway-bom</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <name>Ringway BOM</name>
  <description>One version for all of Ringway's artifacts</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway-torch</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway-arrays</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway-cli</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway-gpu</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway-mpi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway-native</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway-nccl-net</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway-ofi</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway-spark</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway-testkit</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.ringway</groupId>
        <artifactId>ringway-ucc</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.1.4</version>
      </plugin>
      <plugin>
        <artifactId>maven-deploy-plugin</artifactId>
        <version>3.1.4</version>
      </plugin>
    </plugins>
  </build>
</project>
