package io.tallystick.bench.load;

/** YCSB's core mixes of operations, and one of puts alone. */
public enum Mix {
    A(0.5, Operations.PUT),
    B(0.05, Operations.PUT),
    C(0, Operations.PUT),
    /** Reads favour the records that were inserted last. */
    D(0.05, Operations.INSERT),
    /** Reads are scans. */
    E(0.05, Operations.INSERT),
    PUTS(1, Operations.PUT);

    final double writeShare;
    final byte write;

    Mix(double writeShare, byte write) {
        this.writeShare = writeShare;
        this.write = write;
    }

    public double writeShare() {
        return writeShare;
    }
}
