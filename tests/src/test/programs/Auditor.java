import io.tallystick.client.Entry;
import io.tallystick.client.Mode;
import io.tallystick.client.Range;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A user's program for the released client, which uses accounts while others transfer between them. Any error ends it.
 *
 * <pre>
 * Auditor CONFIG STOP-FILE ACCOUNTS TWIN...    the twins are keys that others raise together, in one transaction
 * </pre>
 */
public final class Auditor {
    private Auditor() {}

    public static void main(String[] arguments) throws Exception {
        int accounts = Integer.parseInt(arguments[2]);
        List<String> twins = List.of(arguments).subList(3, arguments.length);
        long highest = 0;
        try (Tallystick online = Tallystick.open(Path.of(arguments[0]));
                Tallystick deferred = Tallystick.builder(Path.of(arguments[0])).mode(Mode.DEFERRED).open()) {
            for (int round = 1; !Files.exists(Path.of(arguments[1])); round++) {
                Tallystick store = round % 2 == 0 ? online : deferred;
                for (String twin : twins) {
                    long count = Long.parseLong(store.get(twin).value().orElseThrow().text());
                    require(count >= highest, "a stale value");
                    highest = count;
                }
                Entry account = store.get("account/" + round % accounts).value().orElseThrow();
                store.commit(new Transaction().ifVersion(account.key(), account.version()).put(account.key(), account.value()));
                require(store.count(Range.prefix("account/")).value() == accounts, "a wrong count");
                require(store.scan(Range.prefix("account/"), 1000).value().entries().size() == accounts, "a short scan");
                System.out.println("round " + round + " saw " + highest);
            }
        }
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }
}
