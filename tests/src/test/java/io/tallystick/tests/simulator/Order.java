package io.tallystick.tests.simulator;

import static io.tallystick.tests.support.TestCluster.bytes;

import io.tallystick.client.Entry;
import io.tallystick.client.Outcome;
import io.tallystick.client.Result;
import io.tallystick.client.Scan;
import io.tallystick.client.Transaction;
import io.tallystick.client.Version;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A transaction that writes, with what its author meant by it and was told of it. */
final class Order {
    final Transaction transaction = new Transaction();
    /** The keys that its author could have written on true reads. */
    final Span scope;
    /** For each compare, what the author was shown and takes that compare to protect. Then what the transaction read. */
    final List<Claim> premises = new ArrayList<>();
    /** A null value deletes. */
    final Map<String, String> effects = new LinkedHashMap<>();

    long invoked;
    long answered = History.NEVER;
    /** Null unless it was answered. */
    Result<Outcome> result;

    boolean reportedLost;

    Order(Span scope) {
        this.scope = scope;
    }

    Order ifVersion(String key, String value, Version version) {
        transaction.ifVersion(bytes(key), version);
        return given(Claim.Contents.of(key, new Claim.Row(value, version)));
    }

    Order ifVersion(Entry shown) {
        return ifVersion(Span.text(shown.key()), shown.text(), shown.version());
    }

    Order ifValue(Entry shown) {
        transaction.ifValue(shown.key(), shown.value());
        return given(new Claim.Value(Span.text(shown.key()), shown.text()));
    }

    Order ifAbsent(String key) {
        transaction.ifAbsent(bytes(key));
        return given(Claim.Contents.of(key, Optional.empty()));
    }

    Order ifUnchanged(Span asked, Scan shown) {
        transaction.ifUnchanged(shown);
        return given(Claim.Contents.of(asked.coveredBy(shown), shown.entries()));
    }

    Order given(Claim premise) {
        premises.add(premise);
        return this;
    }

    Order put(String key, String value) {
        transaction.put(bytes(key), bytes(value));
        effects.put(key, value);
        return this;
    }

    Order delete(Entry shown) {
        transaction.delete(shown.key());
        effects.put(Span.text(shown.key()), null);
        return this;
    }

    @Override
    public String toString() {
        return effects + " given " + premises + " [" + invoked + ", " + answered + "]";
    }
}
