package io.tallystick.protocol.crypto;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * CMAC (RFC 4493) of many messages at once. One message's blocks must pass through the cipher one after another, and a
 * call into the JDK's AES costs more than a block does. So block <i>i</i> of every message, each in its own lane, goes
 * through a single call.
 *
 * <p>The cipher is the inverse of AES-128, which is as good a permutation as AES. The JDK runs ECB in parallel only with
 * AVX-512, and CBC decryption wherever there is AES-NI; an XOR with the previous input then undoes the chaining. The JDK
 * cannot chain the inverse, so a long message uses AES itself, under a second key. Only its length decides, so no tag
 * depends on the processor.
 *
 * <p>A message is a body, padded with zeros to whole blocks, and a last block. {@link #absorb} takes the bodies, {@link
 * #finish} adds a last block, and {@link #computeTags} gives the tags. A lane may be finished twice, which gives the tags
 * of two messages that share a body for the price of one more block. Not thread-safe.
 */
public final class CmacLanes {
    public static final int LANES = 128;
    public static final int BLOCK = 16;
    public static final int KEY_BYTES = 2 * BLOCK;

    /** A padded body of more than this goes through AES by itself. Stored tags depend on this number. */
    public static final int LONGEST_SHORT_BODY = 8192;

    /** XOR needs no byte order, and the processor's own is the fastest. */
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final Cipher inverse;
    private final Cipher forward;
    private final byte[] inverseSubkey;
    private final byte[] forwardSubkey;

    private final byte[] states = new byte[LANES * BLOCK];
    private final boolean[] isLong = new boolean[LANES];

    // The lanes whose bodies have not ended, and where each of those bodies lies.
    private final int[] active = new int[LANES];
    private final int[] starts = new int[LANES];
    private final int[] bodyLengths = new int[LANES];

    /** The blocks to permute, after the last block of the call before, which CBC chains them to. */
    private final byte[] input = new byte[(1 + 2 * LANES) * BLOCK];

    private final byte[] output = new byte[2 * LANES * BLOCK];
    private final int[] finishedLanes = new int[2 * LANES];
    private int finished;

    /** The first half of the key is for short bodies, and the second for long ones. */
    public CmacLanes(byte[] key) {
        inverse = newCbc(Cipher.DECRYPT_MODE, key, 0);
        forward = newCbc(Cipher.ENCRYPT_MODE, key, BLOCK);
        permute(1);
        inverseSubkey = doubledOutput();
        encrypt(input, BLOCK, 0);
        forwardSubkey = doubledOutput();
    }

    private static Cipher newCbc(int mode, byte[] key, int at) {
        try {
            Cipher cbc = Cipher.getInstance("AES/CBC/NoPadding");
            cbc.init(mode, new SecretKeySpec(key, at, BLOCK, "AES"), new IvParameterSpec(new byte[BLOCK]));
            return cbc;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has AES", e);
        }
    }

    private byte[] doubledOutput() {
        long high = tagHigh(0);
        long low = tagLow(0);
        return new Buffer()
                .i64(high << 1 | low >>> 63)
                .i64(low << 1 ^ (high >> 63 & 0x87))
                .toArray();
    }

    /**
     * Starts one message in each of the first {@code lanes} lanes. Its body is {@code lengths[lane]} bytes of {@code
     * source} from {@code offsets[lane]}. {@code source} must go on for a block past each body.
     */
    public void absorb(byte[] source, int[] offsets, int[] lengths, int lanes) {
        int count = 0;
        for (int lane = 0; lane < lanes; lane++) {
            isLong[lane] = lengths[lane] > LONGEST_SHORT_BODY;
            if (isLong[lane]) {
                absorbAlone(lane, source, offsets[lane], lengths[lane]);
            } else {
                active[count] = lane;
                starts[count] = offsets[lane];
                bodyLengths[count++] = lengths[lane];
            }
        }
        // Between rounds, the state of the i-th active lane is the i-th block of the output.
        Arrays.fill(output, 0, count * BLOCK, (byte) 0);
        for (int done = 0; count > 0; count = retire(done, count)) {
            int shortest = LONGEST_SHORT_BODY;
            for (int i = 0; i < count; i++) {
                shortest = Math.min(shortest, bodyLengths[i]);
            }
            for (; done + BLOCK <= shortest; done += BLOCK) {
                chainWhole(source, done, count);
                permute(count);
            }
            if (done < shortest) {
                chainPadded(source, done, count);
                permute(count);
                done += BLOCK;
            }
        }
    }

    private void chainWhole(byte[] source, int done, int count) {
        for (int i = 0; i < count; i++) {
            xor(output, i * BLOCK, source, starts[i] + done, input, (i + 1) * BLOCK);
        }
    }

    private void chainPadded(byte[] source, int done, int count) {
        for (int i = 0; i < count; i++) {
            int left = bodyLengths[i] - done;
            long high = Bytes.i64(source, starts[i] + done) & firstBytes(left);
            long low = Bytes.i64(source, starts[i] + done + Long.BYTES) & firstBytes(left - Long.BYTES);
            setInput(i, tagHigh(i) ^ high, tagLow(i) ^ low);
        }
    }

    /** Keeps the states of the lanes whose bodies have ended, and moves others into their places. Returns how many are left. */
    private int retire(int done, int count) {
        int left = count;
        for (int i = count - 1; i >= 0; i--) {
            if (bodyLengths[i] <= done) {
                Bytes.copy(output, i * BLOCK, states, active[i] * BLOCK, BLOCK);
                left--;
                active[i] = active[left];
                starts[i] = starts[left];
                bodyLengths[i] = bodyLengths[left];
                Bytes.copy(output, left * BLOCK, output, i * BLOCK, BLOCK);
            }
        }
        return left;
    }

    /** Ends a lane's message with this block. Tags are numbered in the order of these calls. */
    public void finish(int lane, long high, long low) {
        byte[] subkey = isLong[lane] ? forwardSubkey : inverseSubkey;
        setInput(
                finished,
                high ^ Bytes.i64(subkey, 0) ^ Bytes.i64(states, lane * BLOCK),
                low ^ Bytes.i64(subkey, Long.BYTES) ^ Bytes.i64(states, lane * BLOCK + Long.BYTES));
        finishedLanes[finished++] = lane;
    }

    public void computeTags() {
        permute(finished);
        for (int tag = 0; tag < finished; tag++) {
            if (isLong[finishedLanes[tag]]) {
                encrypt(input, (tag + 1) * BLOCK, tag);
            }
        }
        finished = 0;
    }

    public long tagHigh(int tag) {
        return Bytes.i64(output, tag * BLOCK);
    }

    public long tagLow(int tag) {
        return Bytes.i64(output, tag * BLOCK + Long.BYTES);
    }

    private void setInput(int block, long high, long low) {
        Bytes.putI64(input, (block + 1) * BLOCK, high);
        Bytes.putI64(input, (block + 1) * BLOCK + Long.BYTES, low);
    }

    /** Applies the inverse of AES to each of the first blocks of the input. */
    private void permute(int blocks) {
        int length = blocks * BLOCK;
        try {
            inverse.update(input, BLOCK, length, output, 0);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the output is as long as the input", e);
        }
        unchain(input, output, length);
        Bytes.copy(input, length, input, 0, BLOCK);
    }

    /** The compiler turns this loop into vector instructions, because both arrays have the same index. */
    private static void unchain(byte[] previousInputs, byte[] outputs, int length) {
        for (int at = 0; at < length; at++) {
            outputs[at] ^= previousInputs[at];
        }
    }

    private void absorbAlone(int lane, byte[] source, int offset, int length) {
        int head = (length - 1) / BLOCK * BLOCK;
        try {
            for (int done = 0; done < head; done += output.length) {
                forward.update(source, offset + done, Math.min(output.length, head - done), output, 0);
            }
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the output is as long as the input", e);
        }
        encrypt(Arrays.copyOf(Arrays.copyOfRange(source, offset + head, offset + length), BLOCK), 0, 0);
        Bytes.copy(output, 0, states, lane * BLOCK, BLOCK);
    }

    /** Ends the forward chain with one block, and puts its last state in this block of the output. */
    private void encrypt(byte[] source, int at, int block) {
        try {
            forward.doFinal(source, at, BLOCK, output, block * BLOCK);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("the input is a whole block", e);
        }
    }

    private static void xor(byte[] a, int aAt, byte[] b, int bAt, byte[] to, int toAt) {
        long first = (long) WORD.get(a, aAt) ^ (long) WORD.get(b, bAt);
        long second = (long) WORD.get(a, aAt + Long.BYTES) ^ (long) WORD.get(b, bAt + Long.BYTES);
        WORD.set(to, toAt, first);
        WORD.set(to, toAt + Long.BYTES, second);
    }

    /** A mask for the first {@code count} bytes of a word. */
    private static long firstBytes(int count) {
        return count >= Long.BYTES ? -1L : count <= 0 ? 0 : -1L << (Long.SIZE - Byte.SIZE * count);
    }
}
