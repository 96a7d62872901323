package io.tallystick.protocol.bytes;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;

class BytesTest {
    @Property
    void keyOrderIsThatOfUnsignedBytes(
            @ForAll @Size(max = 80) byte[] shared,
            @ForAll @Size(max = 10) byte[] endOfA,
            @ForAll @Size(max = 10) byte[] endOfB) {
        byte[] a = new Buffer().raw(shared).raw(endOfA).toArray();
        byte[] b = new Buffer().raw(shared).raw(endOfB).toArray();
        assertThat(Integer.signum(Bytes.compare(a, 0, a.length, b, 0, b.length)))
                .isEqualTo(Integer.signum(Arrays.compareUnsigned(a, b)));
    }

    @Property
    void prefixEndsAfterItsKeysAndNoOthers(@ForAll @Size(max = 2) byte[] prefix, @ForAll @Size(max = 3) byte[] key) {
        byte[] end = Bytes.endOfPrefix(prefix);
        boolean inRange =
                Arrays.compareUnsigned(key, prefix) >= 0 && (end.length == 0 || Arrays.compareUnsigned(key, end) < 0);
        assertThat(inRange)
                .isEqualTo(key.length >= prefix.length && Arrays.equals(Arrays.copyOf(key, prefix.length), prefix));
    }
}
