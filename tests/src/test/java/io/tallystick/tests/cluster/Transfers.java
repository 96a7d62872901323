package io.tallystick.tests.cluster;

import io.tallystick.client.Entry;
import io.tallystick.client.Fate;
import io.tallystick.client.OutcomeUnknownException;
import io.tallystick.client.Tallystick;
import io.tallystick.client.Transaction;
import io.tallystick.client.UnavailableException;
import io.tallystick.client.UnconfirmedException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Random;
import java.util.UUID;

/**
 * A process whose clients transfer between random accounts until it is killed. Each transfer also writes itself into a journal.
 * It prints each transfer whose fate it knows, and any failure that it did not expect.
 */
final class Transfers {
    static final int ACCOUNTS = 60;
    static final int CLIENTS = 6;
    static final String DONE = "done ";
    static final String NOT_DONE = "not done ";

    private Transfers() {}

    public static void main(String[] arguments) {
        for (int i = 0; i < CLIENTS; i++) {
            new Thread(() -> transferForEver(Path.of(arguments[0]))).start();
        }
    }

    private static void transferForEver(Path config) {
        var random = new Random();
        try (Tallystick store = Tallystick.open(config)) {
            while (true) {
                int from = random.nextInt(ACCOUNTS);
                int to = (from + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
                String entry = "journal/" + UUID.randomUUID();
                try {
                    System.out.println(
                            (transfer(store, entry, from, to, 1 + random.nextInt(9)) ? DONE : NOT_DONE) + entry);
                } catch (UnavailableException | UnconfirmedException | OutcomeUnknownException e) {
                    System.out.println("interrupted: " + e.getMessage());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean transfer(Tallystick store, String entry, int from, int to, int amount) {
        var transaction = new Transaction().put(entry, from + " " + to + " " + amount);
        add(store, transaction, from, -amount);
        add(store, transaction, to, amount);
        try {
            return store.commit(transaction).value().succeeded();
        } catch (OutcomeUnknownException e) {
            return store.outcomeOf(e.transactionId().orElseThrow(() -> e)) == Fate.COMMITTED;
        }
    }

    private static void add(Tallystick store, Transaction transaction, int account, int amount) {
        String key = "account/" + account;
        Entry balance = store.get(key).value().orElseThrow();
        transaction.ifVersion(key, balance.version()).put(key, Long.toString(Long.parseLong(balance.text()) + amount));
    }
}
