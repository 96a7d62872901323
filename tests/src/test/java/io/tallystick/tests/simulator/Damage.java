package io.tallystick.tests.simulator;

import io.tallystick.shard.engine.Shard;
import io.tallystick.tests.support.MemoryPages;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The raw material of a host's lies. */
final class Damage {
    private Damage() {}

    /** Changes a digit of some values in the host's memory, which the host then believes and builds on. */
    static void toMemory(Shard shard, MemoryPages pages, Random random) {
        var places = new ArrayList<>(random.nextBoolean() ? pages.pages.values() : List.<byte[]>of());
        places.addAll(Arrays.asList((byte[][]) field(shard, "store", "deferred", "slabs", "memory")));
        for (byte[] place : places) {
            for (int at = 0; place != null && at < Math.min(place.length - 3, 2000); at++) {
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

    private static Object field(Object from, String... path) {
        Object object = from;
        try {
            for (String name : path) {
                Field field = object.getClass().getDeclaredField(name);
                field.setAccessible(true);
                object = field.get(object);
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the shard's fields have changed", e);
        }
        return object;
    }
}
