package io.tallystick.protocol.crypto;

import io.tallystick.protocol.bytes.Bytes;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * AES-CMAC (RFC 4493) of many messages at once. One message's blocks must be encrypted one after another, and a call
 * into the JDK's AES costs more than a block does. So block <i>i</i> of every message, each in its own lane, goes
 * through a single ECB call.
 *
 * <p>A message is a body of whole blocks and a last block. {@link #absorb} takes the bodies, {@link #finish} adds a
 * last block, and {@link #computeTags} gives the tags. A lane may be finished twice, which gives the tags of two
 * messages that share a body for the price of one more block. Not thread-safe.
 */
public final class CmacLanes {
    public static final int LANES = 256;
    public static final int BLOCK = 16;

    /** A body this long goes through CBC by itself, where it would otherwise hold up a nearly empty set of lanes. */
    private static final int LONG_BODY = 2048;

    private final Cipher ecb;
    private final Cipher cbc;
    private final long[] subkeys = new long[4];
    private final long[] states = new long[2 * LANES];
    private final int[] active = new int[LANES];
    private final byte[] input = new byte[2 * LANES * BLOCK];
    private final byte[] output = new byte[2 * LANES * BLOCK];
    private int finished;

    public CmacLanes(byte[] key) {
        try {
            var spec = new SecretKeySpec(key, "AES");
            ecb = newEcb();
            ecb.init(Cipher.ENCRYPT_MODE, spec);
            cbc = Cipher.getInstance("AES/CBC/NoPadding");
            cbc.init(Cipher.ENCRYPT_MODE, spec, new IvParameterSpec(new byte[BLOCK]));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has AES", e);
        }
        encrypt(1);
        long high = Bytes.i64(output, 0);
        long low = Bytes.i64(output, Long.BYTES);
        for (int i = 0; i < subkeys.length; i += 2) {
            long carry = high >> 63 & 0x87;
            high = high << 1 | low >>> 63;
            low = low << 1 ^ carry;
            subkeys[i] = high;
            subkeys[i + 1] = low;
        }
    }

    @SuppressWarnings("InsecureCryptoUsage") // ECB is the raw block cipher here; the chaining is done in absorb.
    private static Cipher newEcb() throws GeneralSecurityException {
        return Cipher.getInstance("AES/ECB/NoPadding");
    }

    /**
     * Starts one message in each of the first {@code lanes} lanes. Its body is {@code lengths[lane]} bytes of {@code
     * source} from {@code offsets[lane]}, then zeros up to a whole block. {@code source} must go on for a block past
     * each body.
     */
    public void absorb(byte[] source, int[] offsets, int[] lengths, int lanes) {
        int count = 0;
        for (int lane = 0; lane < lanes; lane++) {
            states[2 * lane] = 0;
            states[2 * lane + 1] = 0;
            if (lengths[lane] >= LONG_BODY) {
                absorbAlone(lane, source, offsets[lane], lengths[lane]);
            } else if (lengths[lane] > 0) {
                active[count++] = lane;
            }
        }
        // Between rounds, the state of the i-th active lane is the i-th block of the output.
        Arrays.fill(output, 0, count * BLOCK, (byte) 0);
        for (int done = 0; count > 0; ) {
            int shortest = Integer.MAX_VALUE;
            for (int i = 0; i < count; i++) {
                shortest = Math.min(shortest, lengths[active[i]]);
            }
            for (; done + BLOCK <= shortest; done += BLOCK) {
                chainWhole(source, offsets, done, count);
                encrypt(count);
            }
            if (done < shortest) {
                chainPadded(source, offsets, lengths, done, count);
                encrypt(count);
                done += BLOCK;
            }
            count = retire(lengths, done, count);
        }
    }

    private void chainWhole(byte[] source, int[] offsets, int done, int count) {
        for (int i = 0; i < count; i++) {
            int at = offsets[active[i]] + done;
            setInput(i, tagHigh(i) ^ Bytes.i64(source, at), tagLow(i) ^ Bytes.i64(source, at + Long.BYTES));
        }
    }

    private void chainPadded(byte[] source, int[] offsets, int[] lengths, int done, int count) {
        for (int i = 0; i < count; i++) {
            int at = offsets[active[i]] + done;
            int left = lengths[active[i]] - done;
            long high = Bytes.i64(source, at) & firstBytes(left);
            long low = Bytes.i64(source, at + Long.BYTES) & firstBytes(left - Long.BYTES);
            setInput(i, tagHigh(i) ^ high, tagLow(i) ^ low);
        }
    }

    /** Keeps the states of the lanes whose bodies have ended, and closes up the rest. Returns how many are left. */
    private int retire(int[] lengths, int done, int count) {
        int left = 0;
        for (int i = 0; i < count; i++) {
            int lane = active[i];
            if (lengths[lane] <= done) {
                states[2 * lane] = tagHigh(i);
                states[2 * lane + 1] = tagLow(i);
            } else {
                Bytes.putI64(output, left * BLOCK, tagHigh(i));
                Bytes.putI64(output, left * BLOCK + Long.BYTES, tagLow(i));
                active[left++] = lane;
            }
        }
        return left;
    }

    /**
     * Ends a lane's message with the first {@code length} bytes of a block whose other bytes are zero. The length is 1
     * to 16, or 0 for the empty message. Tags are numbered in the order of these calls.
     */
    public void finish(int lane, long high, long low, int length) {
        if (length == BLOCK) {
            chain(finished++, lane, high ^ subkeys[0], low ^ subkeys[1]);
        } else {
            long padding = Long.MIN_VALUE >>> (Byte.SIZE * (length % Long.BYTES));
            boolean inHigh = length < Long.BYTES;
            chain(
                    finished++,
                    lane,
                    high ^ subkeys[2] ^ (inHigh ? padding : 0),
                    low ^ subkeys[3] ^ (inHigh ? 0 : padding));
        }
    }

    public void computeTags() {
        encrypt(finished);
        finished = 0;
    }

    public long tagHigh(int tag) {
        return Bytes.i64(output, tag * BLOCK);
    }

    public long tagLow(int tag) {
        return Bytes.i64(output, tag * BLOCK + Long.BYTES);
    }

    private void chain(int block, int lane, long high, long low) {
        setInput(block, states[2 * lane] ^ high, states[2 * lane + 1] ^ low);
    }

    private void setInput(int block, long high, long low) {
        Bytes.putI64(input, block * BLOCK, high);
        Bytes.putI64(input, block * BLOCK + Long.BYTES, low);
    }

    private void encrypt(int blocks) {
        try {
            ecb.update(input, 0, blocks * BLOCK, output, 0);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the output is as long as the input", e);
        }
    }

    private void absorbAlone(int lane, byte[] source, int offset, int length) {
        int head = (length - 1) / BLOCK * BLOCK;
        try {
            for (int done = 0; done < head; done += output.length) {
                cbc.update(source, offset + done, Math.min(output.length, head - done), output, 0);
            }
            Arrays.fill(input, 0, BLOCK, (byte) 0);
            System.arraycopy(source, offset + head, input, 0, length - head);
            cbc.doFinal(input, 0, BLOCK, output, 0);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the input is whole blocks", e);
        }
        states[2 * lane] = tagHigh(0);
        states[2 * lane + 1] = tagLow(0);
    }

    /** A mask for the first {@code count} bytes of a word. */
    private static long firstBytes(int count) {
        return count >= Long.BYTES ? -1L : count <= 0 ? 0 : -1L << (Long.SIZE - Byte.SIZE * count);
    }
}
