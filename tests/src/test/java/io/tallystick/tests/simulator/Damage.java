package io.tallystick.tests.simulator;

import io.tallystick.tests.support.MemoryPages;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The ways in which a lying host changes bytes. */
final class Damage {
    private Damage() {}

    /** Changes a digit of some values in the host's memory, which the host then believes and builds on. */
    static void toMemory(MemoryPages pages, Random random) {
        var places = new ArrayList<>(random.nextBoolean() ? pages.pages.values() : List.<byte[]>of());
        places.addAll(pages.slabs);

        for (byte[] place : places) {
            for (int at = 0; at < Math.min(place.length - 3, 2000); at++) {
                if (place[at] == '#' && place[at + 2] == '/' && random.nextInt(3) == 0) {
                    place[at + 1] = '9';
                }
            }
        }
    }

    /** A copy with one bit changed. */
    static byte[] garble(byte[] bytes, int length, Random random) {
        byte[] changed = Arrays.copyOf(bytes, length);
        if (length > 0) {
            changed[random.nextInt(length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
        }
        return changed;
    }
}
