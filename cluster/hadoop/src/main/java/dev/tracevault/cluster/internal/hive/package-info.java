/** Registers a vault's tables in a Hive metastore. */
@NullMarked
package dev.tracevault.cluster.internal.hive;

import org.jspecify.annotations.NullMarked;
