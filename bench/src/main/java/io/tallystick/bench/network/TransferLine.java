package io.tallystick.bench.network;

import io.tallystick.bench.load.Operations;
import io.tallystick.client.Entry;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;

/** An online client of its own that makes transfers: it reads two accounts, and commits until neither has changed meanwhile. */
public final class TransferLine implements Line {
    /** The commits of all the lines in this process, including those whose compares failed. */
    private static final LongAdder ATTEMPTS = new LongAdder();

    /**
     * Accounts in groups, each of which has a hash tag. A transfer is between two accounts of one group, or of two groups.
     *
     * @param tags a tag for each group
     */
    public record Accounts(List<String> tags, int inEachGroup, boolean betweenGroups) implements Serializable {
        String name(int group, int account) {
            return "{" + tags.get(group) + "}" + account;
        }
    }

    private final Tallystick client;
    private final Accounts accounts;

    public TransferLine(String config, Accounts accounts) throws IOException {
        this.client = Tallystick.open(Path.of(config));
        this.accounts = accounts;
    }

    public static long takeAttempts() {
        return ATTEMPTS.sumThenReset();
    }

    public static void open(Tallystick client, Accounts accounts) {
        for (int group = 0; group < accounts.tags.size(); group++) {
            for (int account = 0; account < accounts.inEachGroup; account++) {
                var unused = client.commitAsync(new Transaction().put(accounts.name(group, account), "1000000"));
            }
        }
        client.verify();
    }

    /** Makes one transfer, whatever the batch holds. */
    @Override
    public void run(Operations batch) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        int group = random.nextInt(accounts.tags.size());
        int account = random.nextInt(accounts.inEachGroup);
        String from = accounts.name(group, account);
        String to = accounts.betweenGroups
                ? accounts.name(another(group, accounts.tags.size()), random.nextInt(accounts.inEachGroup))
                : accounts.name(group, another(account, accounts.inEachGroup));
        do {
            ATTEMPTS.increment();
        } while (!client.commit(add(add(new Transaction(), from, -1), to, 1))
                .value()
                .succeeded());
    }

    private static int another(int first, int count) {
        return (first + 1 + ThreadLocalRandom.current().nextInt(count - 1)) % count;
    }

    private Transaction add(Transaction transaction, String key, int amount) {
        Entry balance = client.get(key).value().orElseThrow();
        return transaction
                .ifVersion(key, balance.version())
                .put(key, Long.toString(Long.parseLong(balance.text()) + amount));
    }

    @Override
    public long settle() {
        client.verify();
        return 0;
    }

    @Override
    public void close() {
        client.close();
    }
}
