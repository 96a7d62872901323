package io.tallystick.tests.stores;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tallystick.client.IntegrityViolationException;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.UnconfirmedException;
import io.tallystick.node.pages.StoreChoice;
import io.tallystick.pagestore.redis.RedisPageStore;
import io.tallystick.pagestore.redis.RedisUrl;
import io.tallystick.shard.ShardUnavailableException;
import io.tallystick.tests.support.Commands;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Ports;
import io.tallystick.tests.support.Programs;
import io.tallystick.tests.support.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;

/** Pages in a real Redis that lies, forgets and goes away. */
@Tag("long")
class RedisStoreTest {
    private static final int KEYS = 900;

    enum Tampering {
        EDITED,
        SWAPPED,
        OLD
    }

    enum Loss {
        DELETED,
        FLUSHED,
        RESTARTED_FROM_AN_OLD_SAVE
    }

    @TempDir
    Path directory;

    @AutoClose
    private Stores stores;

    @BeforeEach
    void load() throws Exception {
        stores = new Stores(directory, StoreChoice.Kind.REDIS).start();
        fill(0);
    }

    /** Returns once Redis has it all. */
    private void fill(int round) throws IOException {
        stores.fill(KEYS, round);
        String last = new String(Stores.value(KEYS - 1, round), ISO_8859_1);
        try (Jedis redis = stores.redis.connect()) {
            Eventually.holds(
                    "Redis has the last write",
                    () -> redis.keys(bytes("tallystick:*:page:*")).stream()
                            .anyMatch(key -> new String(redis.get(key), ISO_8859_1).contains(last)));
        }
    }

    private static byte[] page(Jedis redis, int slot) {
        return redis.keys(bytes("tallystick:*:page:" + slot)).iterator().next();
    }

    @ParameterizedTest
    @EnumSource
    void pageChangedInRedisGivesAViolationAndARestartMendsIt(Tampering tampering) throws Exception {
        try (Jedis redis = stores.redis.connect()) {
            byte[] old = redis.get(page(redis, 200));
            fill(1);
            switch (tampering) {
                case EDITED -> redis.setrange(page(redis, 200), 100, bytes("edited"));
                case SWAPPED ->
                    redis.set(page(redis, 200), redis.setGet(page(redis, 150), redis.get(page(redis, 200))));
                case OLD -> redis.set(page(redis, 200), old);
            }
            assertThatThrownBy(() -> stores.assertHolds(KEYS, 1)).isInstanceOf(IntegrityViolationException.class);
            stores.stop();
            stores.start().assertHolds(KEYS, 1);
            assertThat(redis.keys("*:serial"))
                    .as("the earlier start's keys are gone")
                    .hasSize(1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void redisThatLosesPagesCostsNoWriteAndRaisesNoAlarm(Loss loss) throws Exception {
        try (Jedis redis = stores.redis.connect()) {
            redis.save();
            fill(1);
            switch (loss) {
                case DELETED -> redis.del(page(redis, 200));
                case FLUSHED -> redis.flushAll();
                case RESTARTED_FROM_AN_OLD_SAVE -> {
                    stores.redis.close();
                    stores.redis.start();
                }
            }
        }
        assertHoldsOnceConfirmed(1);
    }

    private void assertHoldsOnceConfirmed(int round) {
        Eventually.holds("it serves again", () -> {
            try {
                stores.assertHolds(KEYS, round);
                return true;
            } catch (UnconfirmedException | UnavailableException restarting) {
                return false;
            }
        });
    }

    @Test
    void outageIsUnavailableAndEndsByItself() throws Exception {
        stores.redis.close();
        Commands.Ran ran = stores.tally.run("verify", "--full", "--timeout", "3s");
        assertThat(ran.code()).as(ran.err()).isEqualTo(4);
        Eventually.holds(
                "the cause is named",
                () -> stores.tally.run("get", "a").err().contains("the Redis at redis://127.0.0.1:"));
        stores.redis.start();
        assertHoldsOnceConfirmed(0);
    }

    @Test
    void keysStayUnderThePrefixAndOthersAreLeftAlone() throws Exception {
        try (Jedis redis = stores.redis.connect()) {
            redis.set("tallystick:mine", "kept");
            stores.stop();
            stores.start().assertHolds(KEYS, 0);
            assertThat(redis.keys("*")).allMatch(key -> key.startsWith("tallystick:"));
            assertThat(redis.get("tallystick:mine")).isEqualTo("kept");
        }
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(stores.home.storeFile())))
                .isEqualTo("rw-------");
    }

    @Test
    void wrongPasswordIsNamedAndNotRemembered() throws Exception {
        stores.stop();
        stores.tally.assertFails(
                4, "WRONGPASS", "serve", "--port", "0", "--store", "redis://:wrong@127.0.0.1:" + stores.redis.port());
        assertThat(Files.readString(stores.home.storeFile())).doesNotContain("wrong");
    }

    @Test
    void tlsChecksTheServersCertificateAndName() throws Exception {
        String certificate = directory.resolve("redis.pem").toString();
        String key = directory.resolve("redis.key").toString();
        Programs.selfSign(directory, certificate, key);
        int port = Ports.free();
        String[] tls = {
            "--tls-port", "" + port, "--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"
        };
        try (var secure = new RedisServer(directory, tls)) {
            String url = "rediss://default:p%40ss%2Fword@localhost:" + port + "/3?prefix=own";
            try (var backing = new RedisPageStore(new RedisUrl(url + "&cacert=" + certificate), "a");
                    Jedis plain = secure.connect()) {
                backing.open();
                backing.write(Map.of(7L, bytes("page")));
                assertThat(backing.read(new long[] {7})[0]).isEqualTo(bytes("page"));
                plain.select(3);
                assertThat(plain.keys("own:a:*")).hasSize(2);
            }
            for (String refused : List.of(url, url.replace("localhost", "127.0.0.1") + "&cacert=" + certificate)) {
                try (var backing = new RedisPageStore(new RedisUrl(refused), "a")) {
                    assertThatThrownBy(backing::open).isInstanceOf(ShardUnavailableException.class);
                }
            }
        }
    }
}
