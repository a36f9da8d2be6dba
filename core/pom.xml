<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>memprof</groupId>
    <artifactId>memprof-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>memprof-core</artifactId>
  <description>The shared graph and its analysis. Uses the JDK alone.</description>
</project>
