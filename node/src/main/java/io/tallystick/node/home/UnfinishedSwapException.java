package io.tallystick.node.home;

/** A new generation is committed, and its files are not all in place yet. */
public final class UnfinishedSwapException extends RuntimeException {
    UnfinishedSwapException(Home home, String detail) {
        super("a restore or recovery of " + home.root() + " has not finished" + detail
                + "; the next 'tally serve' or 'tally recover' finishes it");
    }
}
