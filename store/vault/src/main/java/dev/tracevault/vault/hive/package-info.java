/** Lets Hive and stock Spark read a vault: its tables as Hive describes them, and an ORC key provider. */
@NullMarked
package dev.tracevault.vault.hive;

import org.jspecify.annotations.NullMarked;
