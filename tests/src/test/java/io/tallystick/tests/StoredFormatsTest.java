package io.tallystick.tests;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.client.Mode;
import io.tallystick.client.Receipt;
import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A committed home on RocksDB, whose SQL and Redis data are encrypted, opens whole. */
class StoredFormatsTest {
    @Test
    void secondFixtureOpens(@TempDir Path directory) throws Exception {
        Directories.copy(Prerequisites.ROOT.resolve("tests/src/test/fixtures/home-2"), directory.resolve("home"));
        try (var front = new Front(directory, 1, Front.Secrecy.PLAIN)) {
            assertThat(front.tally.succeed("sql", "--format", "csv", "-e", """
                    SELECT * FROM t WHERE i = -1 AND d = -2.5 AND f = -0.5e0 AND s = 'é' AND x = X'00ff' AND b = TRUE
                        AND t = DATE '1969-12-31' AND m = TIMESTAMP '2026-04-03 17:30:00.000001';
                    SELECT COUNT(*) n FROM v;
                    SELECT n FROM keyless WHERE a = 'a'"""))
                    .isEqualTo(
                            "i,d,f,s,x,b,t,m,later\n-1,-2.50,-0.5,é,00ff,TRUE,1969-12-31,2026-04-03 17:30:00.000001,7\nn\n2\nn\n1\n");
            var redis = front.connect(front.gateway(Mode.ONLINE));
            redis.send("GET s\nEXPIRETIME s\nHGET small f\nHLEN large\nHGET large 259\n");
            assertThat(redis.read(5)).containsExactly("$v", ":99999999999", "$v", ":130", "$260");
        }
    }

    @Test
    void receiptOfFormat1StillChecks() throws IOException {
        Path fixture = Prerequisites.ROOT.resolve("tests/src/test/fixtures/receipt-1");
        Receipt receipt =
                Receipt.check(Files.readString(fixture.resolve("read.json")), fixture.resolve("cluster.conf"));
        assertThat(receipt.isOfSameGeneration()).isTrue();
        assertThat(receipt.isOfValue(new byte[] {'1'})).isTrue();
    }
}
