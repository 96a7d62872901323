package io.tallystick.tests.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.bench.sql.Sql;
import io.tallystick.bench.sql.Tpcc;
import io.tallystick.client.Mode;
import io.tallystick.redis.Gateway;
import io.tallystick.tests.gateway.Crowds;
import io.tallystick.tests.support.Eventually;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.HomeFixture;
import io.tallystick.tests.support.Resp;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.sql.DriverManager;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The gateway, SQL and the metrics on three nodes. */
@Tag("long")
class FrontEndsTest extends HomeFixture {
    @Test
    void gatewaysAndSqlStayExactAndOutliveANode() throws Exception {
        try (var cluster = new Processes(home, 3, "--shards", "2")) {
            cluster.serveOptions = node -> List.of("--http-port", "0");
            cluster.start(0, 1, 2);
            cluster.awaitSettled();
            String port = cluster.log(2).replaceFirst("(?s).*HTTP port (\\d+).*", "$1");
            URL metrics = URI.create("http://127.0.0.1:" + port + "/metrics").toURL();
            Eventually.holds("a follower says that it is ready", () -> {
                try (InputStream in = metrics.openStream()) {
                    String text = new String(in.readAllBytes(), UTF_8);
                    return text.contains("tallystick_ready 1.0") && text.contains("role=\"following\"");
                }
            });
            try (Gateway first = Front.start(home.clientConfig(), Mode.ONLINE, Optional.empty(), Clock.systemUTC());
                    Gateway second =
                            Front.start(home.clientConfig(), Mode.DEFERRED, Optional.empty(), Clock.systemUTC());
                    var client = new Resp(first.address().getPort());
                    java.sql.Connection connection = DriverManager.getConnection("jdbc:tally:" + home.root())) {
                var sql = new Sql(connection);
                Tpcc.load(sql, 1);
                var terminal = new Tpcc(connection, 1, 0);
                Crowds.assertCounts(
                        List.of(first.address().getPort(), second.address().getPort()), 50);
                cluster.kill(cluster.leaderOf(0));
                Eventually.holds(
                        "every shard answers", () -> client.call("DBSIZE").equals(":1"));
                assertThat(client.call("INCR", "hot")).isEqualTo(":3201");
                for (int i = 0; i < 50; i++) {
                    terminal.next();
                }
                for (String condition : Tpcc.CONDITIONS) {
                    assertThat(sql.value(condition)).as(condition).isEqualTo(0L);
                }
            }
            cluster.assertNoAlarm();
        }
    }
}
