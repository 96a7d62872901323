import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Optional;

/**
 * A user's program, which the tests compile against the released client and never change to suit a later one.
 *
 * <pre>
 * Shop CONFIG STATE trade NAME    makes every kind of call in both modes, and then lists the store
 * Shop CONFIG STATE wait FILE     writes provisionally, and verifies once FILE exists
 * </pre>
 */
public final class Shop {
    private Shop() {}

    public static void main(String[] arguments) throws Exception {
        Tallystick.Builder builder = Tallystick.builder(Path.of(arguments[0]))
                .stateFile(Path.of(arguments[1]))
                .timeout(Duration.ofSeconds(90));
        if (arguments[2].equals("wait")) {
            try (Tallystick store = builder.mode(Mode.DEFERRED).open()) {
                verifyLater(store, Path.of(arguments[3]));
            }
            return;
        }
        for (Mode mode : Mode.values()) {
            try (Tallystick store = builder.mode(mode).open()) {
                trade(store, "{" + arguments[3] + "-" + mode + "}");
            }
        }
        try (Tallystick store = builder.open()) {
            list(store);
        }
    }

    private static void verifyLater(Tallystick store, Path signal) throws InterruptedException {
        Result<Version> write = store.put("in flight", "kept");
        System.out.println("waiting, final: " + write.isFinal());
        while (!Files.exists(signal)) {
            Thread.sleep(50);
        }
        store.verify();
        System.out.println("verified, final: " + write.isFinal() + ", " + store.get("in flight").value().get().text());
    }

    private static void trade(Tallystick store, String tag) {
        for (int i = 0; i < 100; i++) {
            store.putAsync(bytes(tag + "stock/" + i), bytes(i + "x".repeat(150)));
        }
        store.verify();
        byte[] till = bytes(tag + "till");
        byte[] note = bytes(tag + "note");
        say("insert", store.insert(till, bytes("1")).value().isPresent());
        say("insert again", store.insert(till, bytes("2")).value().isPresent());
        say("replace", store.replace(till, bytes("3")).value().isPresent());
        say("delete", store.delete(bytes(tag + "stock/7")).value());
        Entry read = store.get(till).value().orElseThrow();
        say("get", read.text());
        for (String text : new String[] {"4", "stale"}) {
            commit(store, "ifVersion", new Transaction().ifVersion(till, read.version()).put(till, bytes(text)));
        }
        for (String text : new String[] {"5", "stale"}) {
            commit(store, "ifValue", new Transaction().ifValue(till, bytes("4")).put(till, bytes(text)));
        }
        for (String text : new String[] {"first", "stale"}) {
            commit(store, "ifAbsent", new Transaction().ifPresent(till).ifAbsent(note).put(note, bytes(text)));
        }
        Scan stock = store.scan(Range.prefix(tag + "stock/"), 1000).value();
        say("scan", stock.entries().size());
        for (int sold : new int[] {8, 9}) {
            commit(store, "ifUnchanged", new Transaction().ifUnchanged(stock).delete(bytes(tag + "stock/" + sold)));
        }
        say("count", store.count(Range.prefix(tag)).value());
        say("receipt", store.receipts().get(till).receipt().kind());
        say("till", store.get(till).value().orElseThrow().text());
    }

    private static void list(Tallystick store) {
        for (Optional<Range> left = Optional.of(Range.all()); left.isPresent(); ) {
            Scan page = store.scan(left.get(), 150).value();
            for (Entry entry : page.entries()) {
                HexFormat hex = HexFormat.of();
                say("entry", hex.formatHex(entry.key()) + " " + hex.formatHex(entry.value()) + " " + entry.version());
            }
            left = page.rest();
        }
    }

    private static void commit(Tallystick store, String name, Transaction transaction) {
        say(name, store.commit(transaction).value().succeeded());
    }

    private static void say(String what, Object result) {
        System.out.println(what + ": " + result);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
