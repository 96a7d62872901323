package io.tallystick.protocol;

/** The ways in which a host is caught. Alarms carry the constant's name, so names must not change. */
public enum Violation {
    MALFORMED_BATCH("the host sent the verifier bytes that it cannot parse"),
    OUT_OF_TURN("the host sent the verifier an instruction out of turn"),
    BAD_CLUSTER_FILE("the cluster file is not the one that the owner signed"),
    CELL_NOT_STORED("the host dropped a cell that it had loaded"),
    CELL_DOES_NOT_PROVE("the host answered a request from the wrong cell"),
    PAGE_MISMATCH("a page is not the one that was stored"),
    SLOT_IN_USE("the host stored a page over another"),
    NODE_MISMATCH("a node of the page table is not the one that was stored"),
    NODE_MISPLACED("the host misused the cache of page table nodes"),
    BAD_STAMP("a cell has a stamp from a closed epoch or from the future"),
    EPOCH_UNBALANCED("the cells read in an epoch are not the cells that were written"),
    FORGED_RECORD("a log record was not written by this shard's verifier"),
    BROKEN_CHAIN("a log record is missing, repeated or from another history"),
    REPLAY_MISMATCH("a log record gives other results than it gave when it was written"),
    LATER_RELEASE("the host showed this verifier a history that a later release wrote"),
    FORGED_CHECKPOINT("the checkpoint has no seal from this shard's verifier"),
    CHECKPOINT_MISMATCH("the checkpoint does not hold what was sealed"),
    ROLLBACK("history that was final is missing"),
    UNSIGNED_GENESIS("a generation of the shard was begun without the owner's signature"),
    FORGED_VOUCHER("the host ran a request with a voucher that no verifier of this generation gave"),
    FORGED_REPLY("a reply did not come from the verifier, or came out of order");

    private final String description;

    Violation(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }
}
