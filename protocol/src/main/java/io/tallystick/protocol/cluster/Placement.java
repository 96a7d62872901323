package io.tallystick.protocol.cluster;

import java.util.Locale;

/** Where the verifiers and endorsers run, which decides whom they hold against. */
public enum Placement {
    EMBEDDED("changed, swapped or rolled-back data directories, backups and page stores;"
            + " not a compromised server process or trust directory"),
    PROCESS(
            "a compromised server, if the verifiers run as another user or on another machine and the server cannot read trust/ or owner/; not whoever controls a verifier's process or trust directory"),
    OCCLUM(
            "a compromised server and its machine's operator, as far as SGX and the enclaves that the owner has admitted hold; not side channels, or whoever has the owner's files");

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
