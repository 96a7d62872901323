package io.tallystick.client.secrecy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.protocol.bytes.Bytes;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import org.junit.jupiter.api.Test;

class VeilTest {
    private static final byte[] KEY = bytes("key");

    private final DataKeys keys = DataKeys.generate(true, new SecureRandom());
    private final Veil veil = new Veil(Path.of("absent"), keys);

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    /** The specification's two vectors, which take the two ways of making the subkey. */
    @Test
    void cipherMatchesThePublishedVectors() throws Exception {
        assertThat(encrypt(1, "")).isEqualTo("ce546ef63c9cc60765923609b33a9a1974e96e52daf2fcf7075e2271");
        assertThat(encrypt(3, "c2sp.org/XAES-256-GCM"))
                .isEqualTo("986ec1832593df5443a179437fd083bf3fdb41abd740a21f71eb769d");
    }

    private static String encrypt(int keyByte, String associated) throws Exception {
        byte[] key = new byte[32];
        Arrays.fill(key, (byte) keyByte);
        Cipher cipher = new Xaes(key).start(Cipher.ENCRYPT_MODE, bytes("ABCDEFGHIJKLMNOPQRSTUVWX"), 0);
        cipher.updateAAD(bytes(associated));
        return Bytes.hex(cipher.doFinal(bytes("XAES-256-GCM")));
    }

    @Test
    void valueIsBoundToItsKeyAndToEveryByteAfterTheMark() {
        byte[] stored = veil.seal(KEY, bytes("value"));
        assertThat(veil.open(KEY, stored)).isEqualTo(bytes("value"));
        assertThatThrownBy(() -> veil.open(bytes("other"), stored)).isInstanceOf(Veil.UnreadableException.class);
        for (int i = 7; i < stored.length; i++) {
            byte[] changed = stored.clone();
            changed[i] ^= 2;
            assertThatThrownBy(() -> veil.open(KEY, changed)).isInstanceOf(Veil.UnreadableException.class);
        }
    }

    @Test
    void clientsThatStartAlikeShareNoNonce() {
        assertThat(IntStream.range(0, 200)
                        .mapToObj(i -> Bytes.hex(
                                Arrays.copyOfRange(new Veil(Path.of("absent"), keys).seal(KEY, KEY), 12, 36))))
                .doesNotHaveDuplicates();
    }

    @Test
    void plainValueThatLooksEncryptedComesBackAsItWas() {
        byte[] lookalike = veil.seal(KEY, bytes("value"));
        for (int length = 0; length <= lookalike.length; length++) {
            byte[] value = Arrays.copyOf(lookalike, length);
            assertThat(Veil.NONE.open(KEY, Veil.NONE.seal(KEY, value))).isEqualTo(value);
            assertThat(veil.open(KEY, Veil.NONE.seal(KEY, value))).isEqualTo(value);
        }
    }

    @Test
    void hiddenKeysShareATagExactlyIfTheyDid() {
        assertThat(Stream.of("{alice}a", "b{alice}", "{alice}{bob}")
                        .map(this::tag)
                        .distinct())
                .hasSize(1);
        assertThat(tag("{alice}a")).isNotEqualTo(tag("{bob}a"));
        assertThat(new String(veil.key(bytes("{}a")), UTF_8)).doesNotContain("{");
    }

    private String tag(String key) {
        return new String(veil.key(bytes(key)), UTF_8).replaceFirst("}.*", "");
    }
}
