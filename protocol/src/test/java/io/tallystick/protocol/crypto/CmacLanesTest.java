package io.tallystick.protocol.crypto;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Bytes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.bouncycastle.crypto.BlockCipher;
import org.bouncycastle.crypto.CipherParameters;
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.macs.CMac;
import org.bouncycastle.crypto.params.KeyParameter;
import org.junit.jupiter.api.Test;

class CmacLanesTest {
    private static final int BLOCK = CmacLanes.BLOCK;

    /** Stored tags rest on this length, so it is written out here. */
    private static final int LONGEST_SHORT_BODY = 8192;

    @Test
    void onlyTheLengthChoosesTheCipher() {
        var random = new Random(1);
        byte[] key = randomBytes(random, CmacLanes.KEY_BYTES);
        int[] lengths = {0, 1, LONGEST_SHORT_BODY - 1, LONGEST_SHORT_BODY, LONGEST_SHORT_BODY + 1};
        assertMatchesBouncyCastle(new CmacLanes(key), key, lengths, random);
    }

    @Property(tries = 150)
    void matchesBouncyCastleOnLanesOfMixedLengths(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = CmacLanes.LANES) int lanes) {
        var random = new Random(seed);
        byte[] key = randomBytes(random, CmacLanes.KEY_BYTES);
        var cmac = new CmacLanes(key);
        for (int round = 0; round < 2; round++) {
            int[] lengths = random.ints(lanes, 0, 20)
                    .map(kind -> random.nextInt(kind == 0 ? 20_000 : kind < 3 ? 2100 : 70))
                    .toArray();
            assertMatchesBouncyCastle(cmac, key, lengths, random);
        }
    }

    /** Each lane is finished twice. */
    private static void assertMatchesBouncyCastle(CmacLanes cmac, byte[] key, int[] lengths, Random random) {
        int lanes = lengths.length;
        byte[] source = randomBytes(random, 40_000);
        int[] offsets = random.ints(lanes, 0, 10_000).toArray();
        cmac.absorb(source, offsets, lengths, lanes);
        var expected = new ArrayList<byte[]>();
        for (int twice = 0; twice < 2 * lanes; twice++) {
            int lane = twice / 2;
            byte[] body = Arrays.copyOfRange(source, offsets[lane], offsets[lane] + lengths[lane]);
            byte[] last = randomBytes(random, BLOCK);
            cmac.finish(lane, Bytes.i64(last, 0), Bytes.i64(last, Long.BYTES));
            expected.add(bouncyCastle(key, Arrays.copyOf(body, (body.length + BLOCK - 1) / BLOCK * BLOCK), last));
        }
        cmac.computeTags();
        assertThat(IntStream.range(0, 2 * lanes).mapToObj(tag -> tag(cmac, tag)))
                .containsExactlyElementsOf(expected);
    }

    private static byte[] tag(CmacLanes cmac, int tag) {
        return new Buffer().i64(cmac.tagHigh(tag)).i64(cmac.tagLow(tag)).toArray();
    }

    private static byte[] bouncyCastle(byte[] key, byte[] body, byte[] last) {
        boolean isLong = body.length > LONGEST_SHORT_BODY;
        var oracle = new CMac(isLong ? AESEngine.newInstance() : new InverseAes());
        oracle.init(new KeyParameter(key, isLong ? BLOCK : 0, BLOCK));
        oracle.update(body, 0, body.length);
        oracle.update(last, 0, last.length);
        byte[] tag = new byte[BLOCK];
        oracle.doFinal(tag, 0);
        return tag;
    }

    private static byte[] randomBytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private static final class InverseAes implements BlockCipher {
        private final BlockCipher aes = AESEngine.newInstance();

        @Override
        public void init(boolean forEncryption, CipherParameters key) {
            aes.init(!forEncryption, key);
        }

        @Override
        public int processBlock(byte[] in, int inAt, byte[] out, int outAt) {
            return aes.processBlock(in, inAt, out, outAt);
        }

        @Override
        public int getBlockSize() {
            return BLOCK;
        }

        @Override
        public String getAlgorithmName() {
            return "inverse AES";
        }

        @Override
        public void reset() {}
    }
}
