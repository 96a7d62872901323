package io.tallystick.sql.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.tallystick.client.Entry;
import io.tallystick.client.Tallystick;
import io.tallystick.sql.storage.KeyLayout;
import io.tallystick.sql.value.Field;
import io.tallystick.sql.value.Row;
import io.tallystick.sql.value.SqlState;
import io.tallystick.sql.value.Type;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Loads a file as plain keys: one column is the key, and the value is another, or else the whole row as JSON. */
public final class KeyImport {
    private static final int ROWS_AT_ONCE = 1000;
    private static final int BYTES_AT_ONCE = 8 << 20;

    private record Pair(Line line, byte[] key, byte[] value) {}

    private final Tallystick client;
    private final DataFile file;
    private final Consumer<Progress> progress;
    private final List<Pair> batch = new ArrayList<>();
    private long batchBytes;
    private Progress done = new Progress(0, 0, 0);

    /** The client must be online. */
    public KeyImport(Tallystick client, DataFile file, Consumer<Progress> progress) {
        this.client = client;
        this.file = file;
        this.progress = progress;
    }

    /** Skips a key that already has the same value, and refuses one that has a different value. */
    public Progress run(String keyColumn, Optional<String> valueColumn, String prefix, ImportOptions options)
            throws IOException {
        file.checkHeader(
                Stream.concat(Stream.of(keyColumn), valueColumn.stream()).toList());
        // A value has no schema to say what its numbers mean, so money stays as it is written.
        Predicate<String> isText =
                name -> valueColumn.isPresent() || DataFile.plainName(name).equals(DataFile.plainName(keyColumn));
        var survey = new Survey(file, options, name -> isText.test(name) ? Type.TEXT : null, name -> false);
        int key = file.columnNumber(keyColumn);
        Optional<Integer> value = valueColumn.map(file::columnNumber);
        List<Field> fields = IntStream.range(0, file.columns().size())
                .mapToObj(i -> new Field(DataFile.plainName(file.columns().get(i)), survey.type(i), true))
                .toList();
        Function<Line, Pair> convert = line -> {
            var row = new Row(fields.size());
            for (int i = 0; i < row.width(); i++) {
                Object cell = survey.value(line, i);
                row.set(i, cell == null ? null : survey.type(i).cast(cell));
            }
            String name = Objects.toString(row.get(key), "");
            String text = value.isPresent() ? Objects.toString(row.get(value.get()), "") : Export.json(fields, row);
            var pair = new Pair(line, (prefix + name).getBytes(UTF_8), text.getBytes(UTF_8));
            if (name.isEmpty() || pair.key.length > KeyLayout.KEY_BYTES || pair.value.length > KeyLayout.VALUE_BYTES) {
                throw line.badInput("a key takes 1 byte to 4 KiB, and a value at most 1 MiB; mend it");
            }
            return pair;
        };
        // Nothing is written until every line is known to be good.
        file.forEach(line -> {
            var unused = convert.apply(line);
        });
        done = new Progress(0, 0, survey.rows);
        file.forEach(line -> {
            batch.add(convert.apply(line));
            batchBytes += batch.get(batch.size() - 1).value.length;
            if (batch.size() == ROWS_AT_ONCE || batchBytes >= BYTES_AT_ONCE) {
                flush();
            }
        });
        flush();
        return done;
    }

    private void flush() {
        List<CompletableFuture<Boolean>> calls =
                batch.stream().map(this::insert).toList();
        long added = 0;
        try {
            CompletableFuture.allOf(calls.toArray(CompletableFuture<?>[]::new))
                    .exceptionally(toldInOrder -> null)
                    .join();
            for (CompletableFuture<Boolean> call : calls) {
                added += call.join() ? 1 : 0;
            }
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException failure ? failure : e;
        }
        done = done.after(batch.size(), added);
        batch.clear();
        batchBytes = 0;
        progress.accept(done);
    }

    /** Completes with true if the key was new. */
    private CompletableFuture<Boolean> insert(Pair pair) {
        return client.insertAsync(pair.key, pair.value)
                .thenCompose(inserted -> inserted.value().isPresent()
                        ? completedFuture(true)
                        : client.getAsync(pair.key).thenApply(found -> {
                            byte[] stored = found.value().map(Entry::value).orElse(null);
                            if (!Arrays.equals(stored, pair.value)) {
                                throw pair.line.failure(
                                        SqlState.DUPLICATE,
                                        "duplicate key: it is there already with another value; mend the line and run this again");
                            }
                            return false;
                        }));
    }
}
