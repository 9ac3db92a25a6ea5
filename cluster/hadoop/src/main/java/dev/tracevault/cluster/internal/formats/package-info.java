/** Opens, indexes and reads files for the public Hadoop formats. */
@NullMarked
package dev.tracevault.cluster.internal.formats;

import org.jspecify.annotations.NullMarked;
