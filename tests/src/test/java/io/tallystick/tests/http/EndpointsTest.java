package io.tallystick.tests.http;

import static io.tallystick.tests.support.Http.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Receipt;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.Version;
import io.tallystick.tests.support.Front;
import io.tallystick.tests.support.Http;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What each endpoint does, on two shards, beside a Java client. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class EndpointsTest {
    private static final byte[] NOT_TEXT = {0, (byte) 0xff, '/', '+', ' ', '%'};
    private static final String NOT_TEXT_IN_URL = "%00%FF%2F%2B%20%25";

    Front front;
    Http http;
    private Tallystick java;

    Front.Secrecy secrecy() {
        return Front.Secrecy.PLAIN;
    }

    @BeforeAll
    void start(@TempDir Path directory) throws IOException {
        front = new Front(directory, 2, secrecy());
        front.tally.succeed("keep", "add", "kept/");
        front.tally.succeed("keep", "add", "journal/", "--append-only");
        front.tally.succeed("keep", "add", "--database", "past");
        http = new Http(front.own(Http.start(front.home.clientConfig())));
        java = Nodes.client(front.home, Mode.ONLINE);
        front.own(java::close);
    }

    @AfterAll
    void stop() throws IOException {
        front.close();
    }

    @Test
    void keysAndValuesAreTheBytesThatJavaSees() {
        String tag = http.send("PUT", "/v1/keys/" + NOT_TEXT_IN_URL, NOT_TEXT)
                .expect(204)
                .header("ETag");
        Entry entry = java.get(NOT_TEXT).value().orElseThrow();
        assertThat(entry.value()).isEqualTo(NOT_TEXT);
        assertThat(tag).isEqualTo("\"" + entry.version() + "\"");
        assertThat(http.get("/v1/scan?prefix=" + NOT_TEXT_IN_URL).json().get("entries"))
                .containsExactly(json("{'key_base64': 'AP8vKyAl', 'value_base64': 'AP8vKyAl', 'version': '"
                        + entry.version() + "'}"));

        java.put("a+b/é;..", "");
        assertThat(http.get("/v1/keys/a+b/%C3%A9;..").expect(200).bytes()).isEmpty();
        http.delete("/v1/keys/a+b/%C3%A9;..").expect(204);
        assertThat(java.get("a+b/é;..").value()).isEmpty();
        http.get("/v1/keys/a+b/%C3%A9;..").problem(404, "absent");
        http.delete("/v1/keys/a+b/%C3%A9;..").problem(404, "absent");
    }

    @Test
    void largestKeyAndValuePass() {
        byte[] value = new byte[1 << 20];
        new Random(1).nextBytes(value);
        String path = "/v1/keys/" + "%FE".repeat(4096);
        http.send("PUT", path, value).expect(204);
        assertThat(http.get(path).expect(200).bytes()).isEqualTo(value);
        assertThat(http.send("HEAD", path, new byte[0]).header("Content-Length"))
                .isEqualTo("1048576");
        http.get(path + "x").problem(422, "limit-exceeded");
        http.get("/v1/keys/").problem(422, "unusable");
    }

    @Test
    void noBrowserWouldRunAValue() {
        http.put("/v1/keys/page.html", "<script>alert(1)</script>", "Content-Type", "text/html")
                .expect(204);
        Http.Answer page = http.get("/v1/keys/page.html", "Accept", "text/html").expect(200);
        assertThat(page.header("Content-Type")).isEqualTo("application/octet-stream");
        assertThat(page.header("Content-Disposition")).isEqualTo("attachment");
        for (Http.Answer answer : List.of(page, http.get("/v1/scan?prefix=page"), http.get("/v1/scan?%3Cb%3E=1"))) {
            assertThat(answer.header("X-Content-Type-Options")).isEqualTo("nosniff");
            assertThat(answer.header("Content-Security-Policy")).contains("default-src 'none'", "sandbox");
            assertThat(answer.header("Cache-Control")).isEqualTo("no-store");
        }
    }

    @Test
    void versionsAreEntityTags() {
        String path = "/v1/keys/tagged";
        http.put(path, "0", "If-Match", "*").problem(412, "precondition-failed");
        String first = http.put(path, "1", "If-None-Match", "*").expect(204).header("ETag");
        http.put(path, "0", "If-None-Match", "*").problem(412, "precondition-failed");
        http.put(path, "0", "If-Match", "W/" + first).problem(412, "precondition-failed");
        http.put(path, "0", "If-Match", first.replace("\"", "")).problem(422, "unusable");
        http.post("/v1/receipts/put/tagged", "0", "If-None-Match", "*").problem(400, "bad-request");
        assertThat(http.get(path, "If-None-Match", "W/" + first).expect(304).header("ETag"))
                .isEqualTo(first);

        String second =
                http.put(path, "2", "If-Match", "\"a,b\", " + first).expect(204).header("ETag");
        http.get(path, "If-Match", first).problem(412, "precondition-failed");
        http.delete(path, "If-Match", first).problem(412, "precondition-failed");
        http.delete(path, "If-None-Match", second).problem(412, "precondition-failed");
        assertThat(http.get(path, "If-None-Match", first).expect(200).text()).isEqualTo("2");
        http.delete(path, "If-Match", second).expect(204);
        http.delete(path, "If-None-Match", "*").problem(404, "absent");
    }

    @Test
    void onlyOneOfManyWritersWithTheSameTagWins() throws Exception {
        String tag = http.put("/v1/keys/contested", "start").header("ETag");
        assertThat(together(
                        8,
                        () -> http.put("/v1/keys/contested", "mine", "If-Match", tag)
                                .status()))
                .containsOnly(204, 412)
                .containsOnlyOnce(204);
    }

    private static <T> List<T> together(int callers, Callable<T> call) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(callers);
        try {
            var results = new ArrayList<T>();
            for (Future<T> result : threads.invokeAll(Collections.nCopies(callers, call))) {
                results.add(result.get());
            }
            return results;
        } finally {
            threads.shutdown();
        }
    }

    @Test
    void pagesCoverARangeInBothDirections() {
        var puts = new Transaction();
        IntStream.range(0, 9).forEach(i -> puts.put("paged/" + i, "\"é😀\n" + i));
        java.commit(puts);
        String range = "?prefix=paged/&from=paged/1&to=paged/8";
        assertThat(pages("/v1/scan" + range + "&limit=3", "entries", "key"))
                .containsExactly("paged/1", "paged/2", "paged/3", "paged/4", "paged/5", "paged/6", "paged/7");
        assertThat(pages("/v1/scan" + range + "&limit=2&reverse=true", "entries", "value"))
                .isEqualTo(
                        IntStream.range(0, 7).mapToObj(i -> "\"é😀\n" + (7 - i)).toList());
        assertThat(http.get("/v1/count" + range).json()).isEqualTo(json("{'count': 7}"));

        String forward =
                http.get("/v1/scan" + range + "&limit=1").json().get("next").asText();
        http.get("/v1/scan" + range + "&reverse=true&page=" + forward).problem(422, "unusable");
    }

    private List<String> pages(String query, String list, String field) {
        var found = new ArrayList<String>();
        for (JsonNode page = http.get(query).json();
                ;
                page = http.get(query + "&page=" + page.get("next").asText()).json()) {
            page.get(list).forEach(item -> found.add(item.path(field).asText("deleted")));
            if (page.get("next").isNull()) {
                return found;
            }
        }
    }

    @Test
    void transactionIsOneStepOnAllShards() {
        String other = keyOnAnotherShardThan("t/a");
        Version version = java.put("t/a", "1").value();
        java.put("t/gone", "1");
        String transfer = """
                {'compares': [{'if': 'absent', 'key': 't/none'}, {'if': 'present', 'key': 't/a'},
                              {'if': 'version', 'key': 't/a', 'version': '%s'}],
                 'operations': [{'op': 'get', 'key': 't/a'}, {'op': 'put', 'key': 't/a', 'value_base64': 'AP8='},
                                {'op': 'put', 'key': '%s', 'value': 'é'}, {'op': 'delete', 'key': 't/gone'},
                                {'op': 'get', 'key': 't/gone'}]}""".formatted(version, other);
        JsonNode done = http.post("/v1/transactions", transfer).json();
        assertThat(done.get("reads"))
                .isEqualTo(json("[{'key': 't/a', 'value': '1', 'version': '" + version + "'}, null]"));
        assertThat(java.get("t/a").value().orElseThrow().value()).containsExactly(0, -1);
        assertThat(java.get(other).value().orElseThrow().version())
                .hasToString(done.get("version").asText());
        assertThat(java.get("t/gone").value()).isEmpty();
        assertThat(http.post("/v1/transactions", transfer)
                        .problem(409, "compare-failed")
                        .get("compare")
                        .asInt())
                .isEqualTo(2);

        String compare = "{'compares': [{'if': 'value', 'key': 't/a', 'value_base64': '%s'}]}";
        assertThat(http.post("/v1/transactions", compare.replace("%s", "AP8=")).json())
                .isEqualTo(json("{'version': null, 'reads': []}"));
        http.post("/v1/transactions", compare.replace("%s", "AP4=")).problem(409, "compare-failed");
    }

    private String keyOnAnotherShardThan(String key) {
        return IntStream.range(0, 100)
                .mapToObj(i -> key + i)
                .filter(other -> java.shardOf(other.getBytes(UTF_8)) != java.shardOf(key.getBytes(UTF_8)))
                .findFirst()
                .orElseThrow();
    }

    @Test
    void pastIsReadByPagesAndAsOfATime() {
        http.put("/v1/keys/kept/h", "1");
        http.put("/v1/keys/kept/h", "2");
        http.delete("/v1/keys/kept/h");
        http.put("/v1/keys/kept/h", "3");
        assertThat(pages("/v1/history/kept/h?limit=1", "changes", "value")).containsExactly("1", "2", "deleted", "3");
        assertThat(pages("/v1/history/kept/h?limit=1&reverse=true", "changes", "value"))
                .containsExactly("3", "deleted", "2", "1");

        List<String> times = pages("/v1/history/kept/h?limit=9", "changes", "time");
        JsonNode part = http.get("/v1/history/kept/h?from=" + times.get(1) + "&to=" + times.get(3))
                .json();
        assertThat(part.at("/initial/value").asText()).isEqualTo("1");
        assertThat(part.get("changes").findValuesAsText("time")).isEqualTo(times.subList(1, 3));

        String withOffset =
                Instant.parse(times.get(1)).atOffset(ZoneOffset.ofHours(2)).toString();
        assertThat(http.get("/v1/keys/kept/h?as_of=" + withOffset).text()).isEqualTo("2");
        http.get("/v1/keys/kept/h?as_of=" + times.get(2)).problem(404, "absent");
        JsonNode then = http.get("/v1/scan?prefix=kept/h&as_of=" + times.get(0)).json();
        assertThat(then.findValuesAsText("value")).containsExactly("1");
        assertThat(then.get("as_of").asText()).isEqualTo(times.get(0));
        assertThat(http.get("/v1/count?prefix=kept/h&as_of=" + times.get(2)).json())
                .isEqualTo(json("{'count': 0}"));

        http.get("/v1/keys/kept/h?as_of=2001-01-01").problem(422, "no-history");
        http.get("/v1/keys/kept/h?as_of=2027-02-30").problem(422, "unusable");
        http.get("/v1/history/plain").problem(422, "no-history");
    }

    @Test
    void laterPagesAsOfNowShowTheInstantOfTheFirst() {
        http.put("/v1/keys/kept/n1", "old").expect(204);
        http.put("/v1/keys/kept/n2", "old").expect(204);
        String query = "/v1/scan?prefix=kept/n&limit=1&as_of=now";
        JsonNode first = http.get(query).json();
        http.put("/v1/keys/kept/n2", "new").expect(204);
        JsonNode second =
                http.get(query + "&page=" + first.get("next").asText()).json();
        assertThat(second.findValuesAsText("value")).containsExactly("old");
        assertThat(second.get("as_of")).isEqualTo(first.get("as_of"));
    }

    @Test
    void sqlMistakesNameTheirRemedy() {
        Map.of(
                        "{'sql': 'SELECT $1'}", "write each parameter as ?",
                        "{'sql': 'SELECT CAST(? AS TIMESTAMP)', 'parameters': ['2027-01-01T10:00:00.000Z']}",
                                "TIMESTAMPTZ",
                        "\ufeff{'sql': 'SELECT ?', 'parameters': [{'a': 1}]}", "send JSON as a string")
                .forEach((body, remedy) ->
                        assertThat(http.post("/v1/sql", body).text()).contains(remedy));
        assertThat(http.post("/v1/sql", "{'sql': NaN}").text()).contains("NaN").doesNotContain("JsonReadFeature");
    }

    @Test
    void appendOnlyKeyIsNotRewritten() {
        http.put("/v1/keys/journal/1", "rent").expect(204);
        http.put("/v1/keys/journal/1", "gift").problem(403, "denied");
    }

    @Test
    void watchGoesOnFromAnyEvent() throws IOException {
        String forging = "x\n\nevent: problem\r\nid: 1";
        var seen = new ArrayList<Http.Event>();
        try (Http.Events events = http.watch("prefix=kept/w&limit=6")) {
            seen.add(events.next("ready"));
            var puts = new Transaction();
            IntStream.range(0, 5).forEach(i -> puts.put("kept/w" + i + forging, forging));
            java.commit(puts);
            java.delete(("kept/w0" + forging).getBytes(UTF_8));
            while (seen.size() <= 6) {
                seen.add(events.next("change"));
            }
            assertThat(events.next()).isEmpty();
        }
        assertThat(seen.subList(1, 7))
                .extracting(event -> event.data().path("value").asText("deleted"))
                .containsOnly(forging, "deleted")
                .containsOnlyOnce("deleted");
        for (int handled = 0; handled < seen.size(); handled++) {
            try (Http.Events rest = http.watch(
                    "prefix=kept/w&after=earliest&idle=0",
                    "Last-Event-ID",
                    seen.get(handled).id())) {
                rest.next("ready");
                var again = new ArrayList<JsonNode>();
                for (int i = handled + 1; i < seen.size(); i++) {
                    again.add(rest.next("change").data());
                }
                assertThat(again)
                        .containsExactlyInAnyOrderElementsOf(seen.stream()
                                .skip(handled + 1L)
                                .map(Http.Event::data)
                                .toList());
                rest.next("quiet");
                assertThat(rest.next()).isEmpty();
            }
        }
        http.get("/v1/watch?prefix=kept/other&after=" + seen.get(0).id()).problem(422, "unusable");
        http.get("/v1/watch?prefix=kept/w", "Last-Event-ID", "").problem(422, "unusable");
        http.get("/v1/watch?prefix=plain").problem(422, "no-history");
    }

    @Test
    void receiptsPassTheCheck() throws IOException {
        String path = "/v1/receipts/get/kept/r";
        Receipt write = check(http.post("/v1/receipts/put/kept/r", "100").json());
        assertThat(write.kind()).isEqualTo(Receipt.Kind.WRITE);
        assertThat(write.isOf("kept/r".getBytes(UTF_8), "100".getBytes(UTF_8)))
                .isEqualTo(secrecy() == Front.Secrecy.PLAIN);
        assertThat(check(http.get(path).json()).version()).isEqualTo(write.version());
        assertThat(check(http.get(path + "?as_of=now").json()).kind()).isEqualTo(Receipt.Kind.AS_OF);
        assertThat(check(http.get("/v1/receipts/scan?prefix=kept/r").json()).entries())
                .hasSize(1);
        assertThat(check(http.get("/v1/receipts/scan?prefix=kept/r&as_of=now").json())
                        .asOf())
                .isPresent();
        assertThat(check(http.post("/v1/receipts/delete/kept/r", "").json()).kind())
                .isEqualTo(Receipt.Kind.DELETE);
        assertThat(check(http.get(path).json()).kind()).isEqualTo(Receipt.Kind.ABSENCE);
        assertThat(check(http.get("/v1/receipts/history/kept/r").json())
                        .history()
                        .orElseThrow()
                        .changes())
                .hasSize(2);

        String both =
                "{'receipt': true, 'operations': [{'op': 'put', 'key': 'r', 'value': '1'}, {'op': 'delete', 'key': '"
                        + keyOnAnotherShardThan("r") + "'}]}";
        assertThat(check(http.post("/v1/transactions", both).json().get("receipt"))
                        .writes())
                .hasSize(2);
    }

    private Receipt check(JsonNode receipt) throws IOException {
        return Receipt.check(receipt.toString(), front.home.clusterFile());
    }

    @Test
    void sqlValuesKeepTheirTypes() throws SQLException {
        http.sql(
                        "CREATE TABLE v (id BIGINT PRIMARY KEY, t TEXT, d DECIMAL(30, 4), f DOUBLE, b BYTEA, y BOOLEAN, dt DATE, ts TIMESTAMP)")
                .json();
        String insert = "INSERT INTO v VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        String row =
                "9007199254740993, '\\u0027); DROP TABLE v --', %s, 0.5, {'base64': 'AP8='}, true, '2027-03-31', '2027-03-31T23:59:59.5'";
        assertThat(http.sql(insert, row.replace("%s", "12345678901234567890.1230"))
                        .json())
                .isEqualTo(json("{'count': 1}"));
        http.sql(insert, "1" + ", null".repeat(7)).json();
        assertThat(http.sql("/* all */ -- rows\\n (SELECT * FROM v ORDER BY id)")
                        .json()
                        .get("rows"))
                .containsExactly(
                        json("[1" + ", null".repeat(7) + "]"),
                        json("[" + row.replace("%s", "'12345678901234567890.1230'") + "]"));
        try (var jdbc = DriverManager.getConnection("jdbc:tally:" + front.home.clientConfig());
                ResultSet rows = jdbc.createStatement().executeQuery("SELECT b FROM v WHERE y")) {
            assertThat(rows.next()).isTrue();
            assertThat(rows.getBytes(1)).containsExactly(0, -1);
        }
        assertThat(http.sql("DELETE FROM v WHERE id = ? RETURNING id", "1")
                        .json()
                        .get("rows"))
                .isEqualTo(json("[[1]]"));

        assertThat(http.sql("SELECT * FROM missing")
                        .problem(422, "bad-statement")
                        .get("sqlstate")
                        .asText())
                .isEqualTo("42S02");
        http.sql("SELECT t FROM v WHERE id = ?").problem(422, "bad-statement");
        http.sql("SELECT t FROM v WHERE d = ?", "1e999999999").problem(422, "bad-statement");
        http.sql("SELECT 1; DROP TABLE v").problem(422, "bad-statement");
    }

    @Test
    void sqlInstantsIdsAndDocumentsAreStrings() {
        http.sql("CREATE TABLE s (id UUID PRIMARY KEY, moment TIMESTAMPTZ, doc JSON)")
                .json();
        String id = "'123e4567-e89b-12d3-a456-426614174000'";
        JsonNode row = http.sql(
                        "INSERT INTO s VALUES (?, ?, ?) RETURNING *", id, "'2027-03-31T02:00:00+02:00'", "'[1]'")
                .json();
        assertThat(row.get("rows")).containsExactly(json("[" + id + ", '2027-03-31T00:00:00.000000Z', '[1]']"));
    }

    @Test
    void sqlRequestIsAllOrNothing() throws Exception {
        http.sql("CREATE TABLE n (id INT PRIMARY KEY, n INT)").json();
        String insert = "{'sql': 'INSERT INTO n VALUES (1, 0)'}";
        JsonNode duplicate = statements(insert, insert).problem(409, "constraint");
        assertThat(duplicate.get("sqlstate").asText()).isEqualTo("23505");
        assertThat(duplicate.get("statement").asInt()).isEqualTo(1);
        for (String ending :
                List.of("COMMIT", "/* /* */ SELECT */ COMMIT", "-- \\r COMMIT -- \\n SELECT 1", "DROP TABLE n")) {
            statements(insert, "{'sql': '" + ending + "'}").problem(422, "bad-statement");
        }
        http.sql("BEGIN").problem(422, "bad-statement");
        http.post("/v1/sql/transactions", "{'read_only': true, 'statements': [" + insert + "]}")
                .problem(422, "bad-statement");
        assertThat(http.sql("SELECT * FROM n").json().get("rows")).isEmpty();

        statements(insert).json();
        assertThat(together(
                        4,
                        () -> statements("{'sql': 'UPDATE n SET n = n + 1'}", "{'sql': 'SELECT n FROM n'}")
                                .json()
                                .at("/results/1/rows/0/0")
                                .asInt()))
                .containsExactlyInAnyOrder(1, 2, 3, 4);
    }

    private Http.Answer statements(String... each) {
        return http.post("/v1/sql/transactions", "{'statements': [" + String.join(",", each) + "]}");
    }

    @Test
    void sqlReadsAnotherDatabaseAsOfATime() {
        String inPast = "{'database': 'past', 'sql': ";
        http.post("/v1/sql", inPast + "'CREATE TABLE p (id INT PRIMARY KEY)'}").json();
        http.post("/v1/sql", inPast + "'INSERT INTO p VALUES (1)'}").json();
        String then = ", 'as_of': '" + Instant.now() + "'}";
        assertThat(http.post("/v1/sql", inPast + "'SELECT id FROM p'" + then)
                        .json()
                        .get("rows"))
                .isEqualTo(json("[[1]]"));
        http.post("/v1/sql", inPast + "'DELETE FROM p'}").json();
        assertThat(http.post("/v1/sql", inPast + "'SELECT id FROM p'" + then)
                        .json()
                        .get("rows"))
                .isEqualTo(json("[[1]]"));
        http.post("/v1/sql", inPast + "'DELETE FROM p'" + then).problem(422, "bad-statement");
        http.sql("SELECT id FROM p").problem(422, "bad-statement");
        http.sql("CREATE TABLE unkept (id INT PRIMARY KEY)").json();
        http.post("/v1/sql", "{'sql': 'SELECT id FROM unkept'" + then).problem(422, "no-history");
    }
}
