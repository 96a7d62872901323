package io.tallystick.client.secrecy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.secrecy.ClientEncryption.UnreadableException;
import io.tallystick.protocol.bytes.Bytes;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Cipher;
import org.junit.jupiter.api.Test;

class ClientEncryptionTest {
    private static final byte[] KEY = bytes("key");

    private final DataKeys keys = DataKeys.generate(true, new SecureRandom());
    private final ClientEncryption encryption = new ClientEncryption(Path.of("absent"), keys);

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
        byte[] stored = encryption.encode(KEY, bytes("value"));
        assertThat(encryption.decode(KEY, stored)).isEqualTo(bytes("value"));
        assertThatThrownBy(() -> encryption.decode(bytes("other"), stored)).isInstanceOf(UnreadableException.class);
        for (int i = 7; i < stored.length; i++) {
            byte[] changed = stored.clone();
            changed[i] ^= 2;
            assertThatThrownBy(() -> encryption.decode(KEY, changed)).isInstanceOf(UnreadableException.class);
        }
    }

    @Test
    void clientsThatStartAlikeShareNoNonce() {
        assertThat(IntStream.range(0, 200)
                        .mapToObj(i -> Bytes.hex(Arrays.copyOfRange(
                                new ClientEncryption(Path.of("absent"), keys).encode(KEY, KEY), 12, 36))))
                .doesNotHaveDuplicates();
    }

    @Test
    void plainValueThatLooksEncryptedComesBackAsItWas() {
        byte[] lookalike = encryption.encode(KEY, bytes("value"));
        for (int length = 0; length <= lookalike.length; length++) {
            byte[] value = Arrays.copyOf(lookalike, length);
            byte[] stored = ClientEncryption.NONE.encode(KEY, value);
            assertThat(ClientEncryption.NONE.decode(KEY, stored)).isEqualTo(value);
            assertThat(encryption.decode(KEY, stored)).isEqualTo(value);
        }
    }

    @Test
    void hiddenKeysShareATagExactlyIfTheyDid() {
        Stream<String> ofAlice = Stream.of("{alice}a", "b{alice}", "{alice}{bob}");
        assertThat(ofAlice.map(this::tag).distinct()).hasSize(1);
        assertThat(tag("{alice}a")).isNotEqualTo(tag("{bob}a"));
        assertThat(new String(encryption.storedKey(bytes("{}a")), UTF_8)).doesNotContain("{");
    }

    private String tag(String key) {
        return new String(encryption.storedKey(bytes(key)), UTF_8).replaceFirst("}.*", "");
    }
}
