package io.tallystick.bench.load;

import java.io.Serializable;

/**
 * What is reported beside a row of blocking calls.
 *
 * @param switches the machine's context switches for each operation
 * @param syncs the flushes of the machine's disks for each operation
 */
public record Details(double p99Micros, double p999Micros, double switches, double syncs) implements Serializable {
    public static final Details NONE = new Details(0, 0, 0, 0);
}
