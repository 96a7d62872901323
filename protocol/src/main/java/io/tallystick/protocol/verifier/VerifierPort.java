package io.tallystick.protocol.verifier;

/** A verifier as its host sees it: bytes in and bytes out, a batch at a time, from one thread at a time. */
public interface VerifierPort {
    /** A batch, together with the cells that its requests make, may take this much. */
    int BATCH_BYTES = 24 << 20;
    /** Channels are numbered from 0 to one less than this. */
    int CHANNELS = 4096;
    /** The frames that are admitted and not yet answered, on all channels together. */
    int ADMITTED_BYTES = 24 << 20;
    /** The frames that are admitted and not yet answered, on one channel. */
    int ADMITTED_FRAMES = 256;

    /** The results of the one reply that each channel may keep until it is final. */
    int KEPT_BYTES = 1 << 10;

    /** The vouchers that may wait to become final for one channel, or for the host. Any more are never given. */
    int WAITING_VOUCHERS = 1536;

    /**
     * Runs a batch of {@link Instruction}s. The output has one {@code kind:u8 | length:i32 | bytes} for each that has
     * an {@link Answer}, in order. If a check fails the output ends with an alarm, and so does every later output. If a tag was wrong,
     * the alarm is all that the output holds.
     */
    byte[] execute(byte[] batch, int length);
}
