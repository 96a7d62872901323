package io.tallystick.tests.soak;

import static io.tallystick.tests.support.TestCluster.bytes;

import io.tallystick.client.Mode;
import io.tallystick.client.Receipt;
import io.tallystick.client.Receipts;
import io.tallystick.client.Tallystick;
import io.tallystick.node.home.Home;
import io.tallystick.tests.support.Nodes;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;

/** A client that counts up with signed reads and writes, and keeps every receipt. */
final class ReceiptTraffic {
    private final Home home;
    private final Queue<String> receipts = new ConcurrentLinkedQueue<>();

    ReceiptTraffic(Workers workers, Home home) throws IOException {
        this.home = home;
        Tallystick client = workers.own(Nodes.client(home, Mode.ONLINE));
        workers.count("signed increments", 200, () -> {
            Receipts.Read read = client.receipts().get(bytes("signed"));
            receipts.add(read.receipt().toJson());
            long next = read.entry().map(entry -> Long.parseLong(entry.text())).orElse(0L) + 1;
            Receipt written = client.receipts().put(bytes("signed"), bytes(Long.toString(next)));
            receipts.add(written.toJson());
            return OptionalLong.of(next);
        });
    }

    /** Checks every receipt, from before the splits too, with the cluster file as it is now. */
    void audit() throws IOException {
        var incarnations = new TreeSet<String>();
        for (String json : receipts) {
            incarnations.add(Receipt.check(json, home.clusterFile()).position().replaceFirst("\\.\\d+$", ""));
        }
        System.out.println(receipts.size() + " receipts are valid, from incarnations " + incarnations);
    }
}
