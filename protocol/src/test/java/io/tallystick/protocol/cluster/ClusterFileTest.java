package io.tallystick.protocol.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.NewerFormatException;
import io.tallystick.protocol.crypto.SigningKey;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterFileTest {
    private final SecureRandom random = new SecureRandom();
    private final SigningKey owner = SigningKey.generate(random);
    private final ClusterSecret secret = ClusterSecret.generate(owner.publicKey(), random);
    private final byte[] awkwardPrefix = {'a', ' ', '%', '+', '\n', (byte) 0xff};
    private final ClusterFile file = ClusterFile.sign(
            owner,
            7,
            Topology.first(
                    secret,
                    Placement.EMBEDDED,
                    3,
                    List.of(SigningKey.generate(random).publicKey())),
            List.of(new ClientEntry(
                    "app", SigningKey.generate(random).publicKey(), List.of(new Grant(false, awkwardPrefix)))));

    @Test
    void roundTrips() {
        ClusterFile parsed = ClusterFile.parse(file.bytes());
        assertThat(parsed.text()).isEqualTo(file.text());
        assertThat(parsed.clients().get(0).allowsKey(false, awkwardPrefix, 0, awkwardPrefix.length))
                .isTrue();
        assertThat(parsed.clients().get(0).allowsKey(false, awkwardPrefix, 0, awkwardPrefix.length - 1))
                .isFalse();
        assertThat(ClusterSecret.parse(secret.revealText()).recognizes(parsed)).isTrue();
    }

    @Test
    void noChangedOrCutByteGoesUnnoticed() {
        byte[] bytes = file.bytes();
        for (int at = 0; at < bytes.length - 1; at++) {
            byte[] changed = bytes.clone();
            changed[at] ^= 1;
            for (byte[] bad : List.of(changed, Arrays.copyOf(bytes, at))) {
                if (bytes[at] != '\n' || bad.length == at) {
                    assertThatThrownBy(() -> ClusterFile.parse(bad))
                            .as("byte %d", at)
                            .isInstanceOf(MalformedException.class);
                }
            }
        }
    }

    @Test
    void newerFormatIsRefusedByName() {
        byte[] newer = file.text()
                .replace("tallystick-cluster 1", "tallystick-cluster 3")
                .getBytes(UTF_8);
        assertThatThrownBy(() -> ClusterFile.parse(newer))
                .isInstanceOf(NewerFormatException.class)
                .hasMessageContaining("tallystick-cluster format 3");
    }

    /** 0x31c3 is the check value of CRC-16/XMODEM. The others are what Redis answers to CLUSTER KEYSLOT. */
    @ParameterizedTest
    @CsvSource({"123456789,12739", "foo,12182", "bar,5061", "x{foo}y{bar},12182", "}{bar},5061"})
    void slotsAreThoseOfRedisCluster(String key, int slot) {
        assertThat(HashSlots.of(("__" + key + "}").getBytes(UTF_8), 2, key.length()))
                .isEqualTo(slot);
    }

    @ParameterizedTest
    @ValueSource(strings = {"foo{}{bar}", "{foo", "foo}"})
    void emptyOrUnclosedBracesAreNoTag(String key) {
        assertThat(HashSlots.tagEnd(key.getBytes(UTF_8), 0, key.length())).isEqualTo(-1);
    }
}
