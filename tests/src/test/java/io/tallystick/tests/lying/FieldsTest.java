package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.DeniedException;
import io.tallystick.client.Fields;
import io.tallystick.client.LimitExceededException;
import io.tallystick.client.Mode;
import io.tallystick.protocol.Limits;
import io.tallystick.protocol.Violation;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.channel.Frame;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Status;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** R2, R8 and R10 for the operation that sets one field of a value. */
class FieldsTest extends Stage {
    private static final byte[] KEY = bytes("bob");

    private static byte[] fields(String... namesAndContents) {
        var fields = new LinkedHashMap<String, byte[]>();
        for (int i = 0; i < namesAndContents.length; i += 2) {
            fields.put(namesAndContents[i], bytes(namesAndContents[i + 1]));
        }
        return Fields.encode(fields);
    }

    private boolean set(String name, String contents) {
        return honestly(client.setFieldAsync(KEY, name, bytes(contents)))
                .value()
                .isPresent();
    }

    private byte[] stored() {
        return readEntry("bob").value();
    }

    @Test
    void replacesOrAddsOneFieldAndReplaysTheSame() {
        honestly(client.putAsync(KEY, fields("a", "1", "ab", "2", "", "3")));
        assertThat(List.of(set("a", "longer"), set("ab", ""), set("", "4"), set("é", "5")))
                .containsOnly(true);
        byte[] expected = fields("a", "longer", "ab", "", "", "4", "é", "5");
        assertThat(stored()).isEqualTo(expected);
        certify();
        restart(host.log);
        assertThat(stored()).isEqualTo(expected);
    }

    @Test
    void emptyValueHasNoFieldsAndARepeatedNameMeansItsLastField() {
        put("bob", "");
        assertThat(set("a", "1")).isTrue();
        assertThat(stored()).isEqualTo(fields("a", "1"));
        honestly(client.putAsync(KEY, ScriptedHost.join(fields("a", "1"), fields("a", "2"))));
        set("a", "3");
        assertThat(new String(Fields.decode(stored()).get("a"), UTF_8)).isEqualTo("3");
    }

    @Test
    void absentKeyOrOtherValueIsLeftAlone() {
        assertThat(set("a", "1")).isFalse();
        assertThat(readText("bob")).isEqualTo("absent");
        byte[] whole = fields("name", "contents");
        for (int length = 1; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            honestly(client.putAsync(KEY, cut));
            assertThat(set("name", "1")).isFalse();
            assertThat(stored()).isEqualTo(cut);
            assertThatThrownBy(() -> Fields.decode(cut)).hasMessageContaining("not made of fields");
        }
        for (Buffer odd : List.of(
                new Buffer().u16(0).i32(-6),
                new Buffer().u16(5000).raw(new byte[5000]).i32(0))) {
            honestly(client.putAsync(KEY, odd.toArray()));
            assertThat(set("", "1")).isFalse();
        }
    }

    @Test
    void valueDoesNotGrowPastTheLimit() {
        byte[] full = Fields.encode(Map.of("a", new byte[Limits.VALUE_BYTES - 14]));
        honestly(client.putAsync(KEY, full));
        var tooMuch = client.setFieldAsync(KEY, "b", new byte[1]);
        deliver(runFrame());
        assertFails(tooMuch, LimitExceededException.class).hasMessageContaining("1 MiB");
        assertThat(set("b", "")).isTrue();
        assertThat(stored()).hasSize(Limits.VALUE_BYTES);
    }

    @Test
    void nameThatCouldPassForAnotherIsRefused() {
        assertThatThrownBy(() -> set("\ud800", "1")).hasMessageContaining("surrogate");
        assertThatThrownBy(() -> set("n".repeat(4097), "1")).isInstanceOf(LimitExceededException.class);
    }

    @Test
    void readGrantIsNotEnough() {
        honestly(client.putAsync(KEY, fields("a", "1")));
        client = connect(cluster.clerk, Mode.DEFERRED);
        var denied = client.setFieldAsync(KEY, "a", bytes("2"));
        deliver(runFrame());
        assertFails(denied, DeniedException.class);
    }

    @Test
    void argumentMustBeExactlyOneField() {
        honestly(client.putAsync(KEY, fields("a", "1")));
        var keys = host.openChannel(9, cluster.admin);
        for (byte[] argument : List.of(new byte[0], new byte[5], fields("a", "2", "b", "3"))) {
            Buffer frame = Frame.start(new Buffer(), 0).sized(Op.SET_FIELD.request(KEY, argument));
            host.serveFrame(9, Frame.authenticate(frame, keys));
            host.runRequests(cluster.admin.publicKey());
            assertThat(Status.of(host.results.array()[0])).isEqualTo(Status.MALFORMED);
            host.reply();
        }
        assertThat(stored()).isEqualTo(fields("a", "1"));
    }

    @Test
    void fieldThatWasSetBesideFalseOnesReplaysBesideTheTrueOnes() {
        honestly(client.putAsync(KEY, fields("balance", "100")));
        certify();
        host.falsify("bob", new String(fields("balance", "999"), UTF_8));
        set("note", "paid");
        List<byte[]> log = List.copyOf(host.log);
        restart(log);
        assertThat(stored()).isEqualTo(fields("balance", "100", "note", "paid"));
    }

    @Test
    void fieldThatOnlyAFalseValueTookDoesNotReplay() {
        putAndCertify("bob", "not fields");
        host.falsify("bob", new String(fields("a", "123"), UTF_8));
        assertThat(set("a", "1")).isTrue();
        assertRefused(Violation.REPLAY_MISMATCH, List.copyOf(host.log));
    }
}
