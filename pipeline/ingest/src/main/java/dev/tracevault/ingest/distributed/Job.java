package dev.tracevault.ingest.distributed;

import dev.tracevault.ingest.format.Recognised;
import dev.tracevault.model.Source;

/**
 * Some inputs that a cluster reads together. A job's constructor surveys them: tasks read each input once, without
 * writing rows, to find its fingerprint and whatever the plan needs.
 */
interface Job {
    /** Plans the reading of an input's new records, and tells the source where they end. */
    void add(Recognised input, Source source);

    /** Has tasks write the rows, and adds their files to the commit. */
    void run();
}
