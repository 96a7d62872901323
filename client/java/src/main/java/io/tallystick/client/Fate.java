package io.tallystick.client;

/** What became of a transaction across shards. See {@link Tallystick#outcomeOf}. */
public enum Fate {
    /** Every one of its writes was made. */
    COMMITTED,

    /** None was made, and none ever will be. */
    ABORTED,

    /** It began too long ago for the store to say. It is wholly applied or not at all, so read a key to find out which. */
    FORGOTTEN
}
