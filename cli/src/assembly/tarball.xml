<?xml version="1.0" encoding="UTF-8"?>
<assembly>
  <id>cli</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <baseDirectory>tracevault-${project.version}</baseDirectory>
  <componentDescriptors>
    <componentDescriptor>../cli/src/assembly/common.xml</componentDescriptor>
  </componentDescriptors>
</assembly>
