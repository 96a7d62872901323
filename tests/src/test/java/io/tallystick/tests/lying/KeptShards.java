package io.tallystick.tests.lying;

import static io.tallystick.tests.support.TestCluster.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Space;
import io.tallystick.protocol.cluster.ClientEntry;
import io.tallystick.protocol.cluster.ClusterFile;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.cluster.Grant;
import io.tallystick.protocol.cluster.Keep;
import io.tallystick.protocol.cluster.Topology;
import io.tallystick.protocol.commit.Ruling;
import io.tallystick.protocol.crypto.SigningKey;
import io.tallystick.protocol.past.FeedPosition;
import io.tallystick.protocol.past.HistoryPage;
import io.tallystick.protocol.past.Moment;
import io.tallystick.protocol.past.Row;
import io.tallystick.protocol.past.Rows;
import io.tallystick.protocol.past.Span;
import io.tallystick.protocol.past.Write;
import io.tallystick.protocol.request.Item;
import io.tallystick.protocol.request.Op;
import io.tallystick.protocol.request.Refusal;
import io.tallystick.protocol.request.Status;
import io.tallystick.tests.lying.ScriptedHost.Checkpoint;
import io.tallystick.tests.support.Keyspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * {@link ThreeShards} with the requests of the ledger, which go to shard 0, and their results as text. A key's name is given a hash
 * tag that puts it there. The pruner may prune c, and nothing else.
 */
abstract class KeptShards extends ThreeShards {
    final SigningKey pruner = SigningKey.generate(cluster.random);

    private final String tag = "{" + Keyspace.keyOn(cluster.file.topology(), 0, "t") + "}";
    private int fileVersion = 1;

    /** One read of the feed. */
    record Fed(String text, FeedPosition reached) {}

    ScriptedHost host() {
        return hosts.get(0);
    }

    // The cluster file.

    static Keep history(String prefix) {
        return new Keep(bytes(prefix), false);
    }

    static Keep appendOnly(String prefix) {
        return new Keep(bytes(prefix), true);
    }

    ClusterFile fileOf(Topology topology, Keep... keeps) {
        var clients = new ArrayList<>(cluster.file.clients());
        clients.add(new ClientEntry("pruner", pruner.publicKey(), List.of(Grant.toPrune(bytes("c")))));
        return ClusterFile.sign(cluster.owner, ++fileVersion, topology, EnclavePolicy.NONE, List.of(keeps), clients);
    }

    String offer(Keep... keeps) {
        return outcome(Op.UPDATE_CLUSTER.request(
                fileOf(host().current.topology(), keeps).bytes()));
    }

    /** Returns the time from which the file is in force. */
    long keep(Keep... keeps) {
        assertThat(offer(keeps)).isEqualTo("WRITTEN");
        return clock();
    }

    /** Begins a generation from these records, under a file with these prefixes. */
    void restore(int generation, List<byte[]> backup, Keep... keeps) {
        Topology topology =
                cluster.beginGeneration(generation, cluster.file.clients()).topology();
        hosts.set(0, new ScriptedHost(cluster, 0).restore(fileOf(topology, keeps), backup));
    }

    Checkpoint checkpoint() {
        Checkpoint taken = host().checkpoint();
        host().certifyClosed();
        return taken;
    }

    void restartFromCheckpoint() {
        hosts.set(0, new ScriptedHost(cluster, 0).follow(checkpoint()));
        host().promote();
        host().startServingAfter(List.of());
    }

    // Requests.

    byte[] key(String name) {
        return bytes(name + tag);
    }

    long clock() {
        return host().state.clock();
    }

    byte[] put(String name, String value) {
        return Op.PUT.request(key(name), bytes(value));
    }

    byte[] delete(String name) {
        return Op.DELETE.request(key(name));
    }

    static byte[] all(byte[]... operations) {
        return Arrays.stream(operations).reduce(ScriptedHost::join).orElseThrow();
    }

    static byte[] onPrefix(Op op, String prefix, byte[]... argument) {
        Span range = Span.ofPrefix(bytes(prefix));
        return argument.length == 0 ? op.request(range.from, range.to) : op.request(range.from, range.to, argument[0]);
    }

    static byte[] encoded(long number) {
        return new Buffer().i64(number).toArray();
    }

    static byte[] encoded(Moment moment) {
        return moment.write(new Buffer()).toArray();
    }

    byte[] getRequest(String name, Moment moment) {
        return Op.GET_AT.request(key(name), encoded(moment));
    }

    static byte[] scanRequest(Op op, String prefix, Moment moment, int limit) {
        return onPrefix(op, prefix, moment.write(new Buffer()).i32(limit).toArray());
    }

    byte[] historyRequest(String name, long after) {
        return Op.HISTORY.request(key(name), HistoryPage.argument(after, Long.MAX_VALUE, 100, false));
    }

    static byte[] feedRequest(String prefix, FeedPosition after) {
        return onPrefix(Op.FEED, prefix, after.write(new Buffer()).toArray());
    }

    /** Runs the operations a millisecond after the last, and returns the time that they were given. */
    long write(byte[]... operations) {
        time += 1000;
        assertThat(outcome(all(operations))).isEqualTo("WRITTEN");
        return clock();
    }

    /** A transaction with this part on shard 0, and a put on the decider. */
    Deal dealWith(byte[] part) {
        return new Deal(Map.of(0, part, DECIDER, put(DECIDER, "x")));
    }

    Told tryToOpenSnapshot(String prefix) {
        return new Deal(Map.of(0, onPrefix(Op.OPEN_SNAPSHOT, prefix))).decide();
    }

    Moment openSnapshot(String prefix) {
        var payload = new Reader(tryToOpenSnapshot(prefix).payload());
        assertThat(Ruling.of(payload.u8())).isEqualTo(Ruling.RAN);
        return Moment.of(Position.read(payload));
    }

    String prune(String prefix, long horizon) {
        return as(pruner, () -> outcome(onPrefix(Op.PRUNE, prefix, encoded(horizon))));
    }

    /** Has the host ask for cells to be dropped until the verifier will drop no more. */
    void tidy() {
        for (int space : List.of(Space.FEED, Space.RETAINED)) {
            for (int left = 10; runForHost(0, tidyRequest(space)).status() == Status.WRITTEN; left--) {
                assertThat(left).isPositive();
            }
        }
    }

    static byte[] tidyRequest(int space) {
        return Op.TIDY.request(new byte[] {(byte) space});
    }

    /** The keys under which the host holds the cells of a space. */
    List<String> cellsIn(int space) {
        return List.copyOf(host().cells
                .subMap(ScriptedHost.prefixOf(space), ScriptedHost.prefixOf(space + 1))
                .keySet());
    }

    <T> T as(SigningKey other, Supplier<T> call) {
        SigningKey before = client;
        client = other;
        T result = call.get();
        client = before;
        return result;
    }

    // Results.

    /** The status, or the reason for a refusal. */
    static String outcome(Told told) {
        return switch (told.status()) {
            case REFUSED -> Refusal.of(told.payload()[0]).name();
            case DECLINED -> told.declined().name();
            default -> told.status().name();
        };
    }

    String outcome(byte[] request) {
        return outcome(run(0, request));
    }

    private String shown(byte[] request, Function<Reader, String> text) {
        Told told = run(0, request);
        return told.status() == Status.UNCHANGED ? text.apply(new Reader(told.payload())) : outcome(told);
    }

    String text(byte[] keyOrValue) {
        return keyOrValue == null ? "absent" : new String(keyOrValue, UTF_8).replace(tag, "");
    }

    private String text(Row row) {
        return text(row == null ? null : row.value);
    }

    String get(String name) {
        return shown(Op.GET.request(key(name)), in -> text(Row.readFound(key(name), in)));
    }

    String get(String name, Moment moment) {
        return shown(getRequest(name, moment), in -> text(Row.readFound(key(name), in)));
    }

    String get(String name, long asOf) {
        return get(name, Moment.at(asOf));
    }

    String scan(String prefix, Moment moment) {
        return shown(scanRequest(Op.SCAN_AT, prefix, moment, 100), in -> String.join(" ", texts(Rows.read(in))));
    }

    List<String> texts(Rows rows) {
        return rows.all.stream().map(row -> text(row.key) + "=" + text(row)).toList();
    }

    HistoryPage page(String name) {
        return HistoryPage.read(
                key(name),
                new Reader(
                        run(0, historyRequest(name, HistoryPage.FROM_HORIZON)).payload()));
    }

    /** What the key held, and then each value that it was given. */
    String values(String name, long after) {
        return shown(historyRequest(name, after), in -> {
            HistoryPage page = HistoryPage.read(key(name), in);
            return text(page.held)
                    + page.changes.stream()
                            .map(change -> " " + text(change.value))
                            .collect(Collectors.joining());
        });
    }

    String values(String name) {
        return values(name, HistoryPage.FROM_HORIZON);
    }

    /** The changes, and then how the read ended. */
    Fed feed(String prefix, FeedPosition after) {
        Told told = run(0, feedRequest(prefix, after));
        if (told.status() != Status.UNCHANGED) {
            return new Fed(outcome(told), after);
        }
        var in = new Reader(told.payload());
        var text = new StringBuilder();
        int item = in.u8();
        for (; item == Item.ROW; item = in.u8()) {
            in.skip(Long.BYTES);
            text.append(text(in.sized()))
                    .append('=')
                    .append(text(Write.read(in).value))
                    .append(' ');
        }
        text.append(item == Item.COMPLETE ? "complete" : item == Item.PARTIAL ? "partial" : "locked");
        return new Fed(text.toString(), FeedPosition.read(in));
    }

    FeedPosition endOfFeed() {
        return host().state.past().endOfFeed();
    }
}
