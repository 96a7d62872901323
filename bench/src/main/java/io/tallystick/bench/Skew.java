package io.tallystick.bench;

import java.util.function.LongSupplier;
import site.ycsb.generator.ScrambledZipfianGenerator;
import site.ycsb.generator.ZipfianGenerator;

/** How often each record is asked for. */
public enum Skew {
    /** Zipf 0.99 over the records, with the popular ones scattered evenly over the key space. */
    ZIPF,
    /**
     * Stock YCSB's "zipfian": Zipf 0.99 over ten billion items, hashed onto the records. At ten million records, about
     * a third of its requests are in effect uniform.
     */
    STOCK;

    /** A prime above any number of records, so that multiplying by it permutes them. */
    private static final long SCATTER = 2_654_435_761L;

    LongSupplier over(int records) {
        if (this == STOCK) {
            return new ScrambledZipfianGenerator(records)::nextValue;
        }
        var ranks = new ZipfianGenerator(records);
        return () -> ranks.nextValue() * SCATTER % records;
    }
}
