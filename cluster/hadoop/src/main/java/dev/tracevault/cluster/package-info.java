/** Hadoop input and output formats, for MapReduce and Spark jobs over captures, NetFlow v5 files and sealed files. */
@NullMarked
package dev.tracevault.cluster;

import org.jspecify.annotations.NullMarked;
