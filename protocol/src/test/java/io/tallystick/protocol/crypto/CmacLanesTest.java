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
import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.macs.CMac;
import org.bouncycastle.crypto.params.KeyParameter;
import org.junit.jupiter.api.Test;

class CmacLanesTest {
    private static final int BLOCK = CmacLanes.BLOCK;

    /** The four examples of RFC 4493, section 4, all in one set of lanes. */
    @Test
    void matchesTheRfcVectors() {
        var cmac = new CmacLanes(Bytes.unhex("2b7e151628aed2a6abf7158809cf4f3c", 16));
        byte[] message = Bytes.unhex(
                "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51"
                        + "30c81c46a35ce411e5fbc1191a0a52eff69f2445df4f9b17ad2b417be66c3710",
                64);
        int[] lengths = {0, 16, 40, 64};
        int[] bodies = {0, 0, 32, 48};
        cmac.absorb(message, new int[4], bodies, 4);
        for (int lane = 0; lane < 4; lane++) {
            finish(cmac, lane, Arrays.copyOfRange(message, bodies[lane], lengths[lane]));
        }
        cmac.computeTags();
        assertThat(IntStream.range(0, 4).mapToObj(tag -> Bytes.hex(tag(cmac, tag))))
                .containsExactly(
                        "bb1d6929e95937287fa37d129b756746",
                        "070a16b46b4d4144f79bdd9dd04a287c",
                        "dfa66747de9ae63030ca32611497c827",
                        "51f0bebf7e3b9d92fc49741779363cfe");
    }

    @Property(tries = 150)
    void matchesBouncyCastleOnLanesOfMixedLengths(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = CmacLanes.LANES) int lanes) {
        var random = new Random(seed);
        byte[] key = randomBytes(random, BLOCK);
        byte[] source = randomBytes(random, 40_000);
        var cmac = new CmacLanes(key);
        for (int round = 0; round < 2; round++) {
            int[] offsets = random.ints(lanes, 0, 10_000).toArray();
            int[] lengths = random.ints(lanes, 0, 20)
                    .map(kind -> random.nextInt(kind == 0 ? 20_000 : kind < 3 ? 2100 : 70))
                    .toArray();
            cmac.absorb(source, offsets, lengths, lanes);
            var expected = new ArrayList<byte[]>();
            for (int twice = 0; twice < 2 * lanes; twice++) {
                int lane = twice / 2;
                byte[] body = Arrays.copyOfRange(source, offsets[lane], offsets[lane] + lengths[lane]);
                byte[] last = randomBytes(random, 1 + random.nextInt(BLOCK));
                finish(cmac, lane, last);
                expected.add(bouncyCastle(key, Arrays.copyOf(body, (body.length + BLOCK - 1) / BLOCK * BLOCK), last));
            }
            cmac.computeTags();
            assertThat(IntStream.range(0, 2 * lanes).mapToObj(tag -> tag(cmac, tag)))
                    .containsExactlyElementsOf(expected);
        }
    }

    private static void finish(CmacLanes cmac, int lane, byte[] last) {
        byte[] block = Arrays.copyOf(last, BLOCK);
        cmac.finish(lane, Bytes.i64(block, 0), Bytes.i64(block, Long.BYTES), last.length);
    }

    private static byte[] tag(CmacLanes cmac, int tag) {
        return new Buffer().i64(cmac.tagHigh(tag)).i64(cmac.tagLow(tag)).toArray();
    }

    private static byte[] bouncyCastle(byte[] key, byte[] body, byte[] last) {
        var oracle = new CMac(AESEngine.newInstance());
        oracle.init(new KeyParameter(key));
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
}
