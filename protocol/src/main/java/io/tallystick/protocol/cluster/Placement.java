package io.tallystick.protocol.cluster;

import java.util.Locale;

/** Where the verifiers and endorsers run, which decides whom they hold against. */
public enum Placement {
    EMBEDDED("changed, swapped or rolled-back data directories, backups and page stores;"
            + " not a compromised server process or trust directory");

    private final String holdsAgainst;

    Placement(String holdsAgainst) {
        this.holdsAgainst = holdsAgainst;
    }

    public String holdsAgainst() {
        return holdsAgainst;
    }

    /** The name in the cluster file and in {@code tally status}. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
