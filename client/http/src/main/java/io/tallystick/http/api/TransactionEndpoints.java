package io.tallystick.http.api;

import static io.tallystick.http.wire.Problem.Kind.COMPARE_FAILED;
import static io.tallystick.http.wire.Problem.Kind.OUTCOME_UNKNOWN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tallystick.client.DataKeyException;
import io.tallystick.client.Entry;
import io.tallystick.client.Outcome;
import io.tallystick.client.Receipt;
import io.tallystick.client.Receipts;
import io.tallystick.client.Tallystick;
import io.tallystick.client.TransactionId;
import io.tallystick.client.Version;
import io.tallystick.http.wire.Json;
import io.tallystick.http.wire.Reply;
import java.util.Locale;
import java.util.Optional;

/** Commits transactions, and finds out what became of them. */
final class TransactionEndpoints {
    private final Tallystick client;
    private final Workspace workspace;

    TransactionEndpoints(Tallystick client, Workspace workspace) {
        this.client = client;
        this.workspace = workspace;
    }

    Reply commit(Request request) {
        int bytes = request.body().size();
        TransactionInput input = workspace.parsing(bytes, () -> new TransactionInput(JsonInput.parse(request.body())));
        return workspace.readingAndWriting(input.valuesRead(), bytes, () -> run(input));
    }

    private Reply run(TransactionInput input) {
        try {
            if (!input.wantsReceipt()) {
                return reply(client.commit(input.transaction()).value(), Optional.empty());
            }
            Receipts.Commit commit = client.receipts().commit(input.transaction());
            return reply(commit.outcome(), commit.receipt());
        } catch (DataKeyException e) {
            // The values of gets are decrypted only after the writes have been made.
            throw input.getsAndWrites() ? OUTCOME_UNKNOWN.because(String.valueOf(e.getMessage())) : e;
        }
    }

    private static Reply reply(Outcome outcome, Optional<Receipt> receipt) {
        outcome.failedCompare().ifPresent(index -> {
            throw COMPARE_FAILED
                    .because("/compares/" + index + " did not hold, and nothing changed; read the keys again")
                    .with(json -> json.writeNumberField("compare", index));
        });
        return Reply.json(json -> {
            json.writeStringField(
                    "version", outcome.version().map(Version::toString).orElse(null));
            json.writeArrayFieldStart("reads");
            for (Optional<Entry> read : outcome.reads()) {
                JsonOutput.entry(json, read);
            }
            json.writeEndArray();
            if (receipt.isPresent()) {
                Json.embed(json, "receipt", receipt.get().toJson());
            }
        });
    }

    Reply outcome(Request request) {
        TransactionId id = TransactionId.parse(new String(request.subject(), ISO_8859_1));
        String fate = client.outcomeOf(id).name().toLowerCase(Locale.ROOT);
        return Reply.json(json -> json.writeStringField("outcome", fate));
    }
}
