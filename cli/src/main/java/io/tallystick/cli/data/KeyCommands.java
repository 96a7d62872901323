package io.tallystick.cli.data;

import io.tallystick.cli.common.Arguments;
import io.tallystick.cli.common.ClientCommand;
import io.tallystick.cli.common.Exit;
import io.tallystick.cli.common.Text;
import io.tallystick.client.Entry;
import io.tallystick.client.Receipt;
import io.tallystick.client.Receipts;
import io.tallystick.client.Tallystick;
import io.tallystick.protocol.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands on one key. */
public final class KeyCommands {
    private KeyCommands() {}

    abstract static class OnKey extends ClientCommand {
        @Parameters(
                index = "0",
                paramLabel = "KEY",
                description = "Up to 4 KiB. Put -- first if it starts with a dash.")
        String key = "";

        @Mixin
        ReceiptFile receipt = new ReceiptFile();

        /** Writes the receipt, and returns whether the key had a value, or has one now. */
        final boolean save(Receipt signed) {
            receipt.save(signed, this::tell);
            return signed.kind() != Receipt.Kind.ABSENCE;
        }

        final byte[] key() {
            return Arguments.bytes(key);
        }

        final int doneIf(boolean done, String otherwise) {
            if (!done) {
                tell(otherwise + ": " + Text.escape(key()));
            }
            return done ? Exit.DONE : Exit.NEGATIVE;
        }
    }

    abstract static class Write extends OnKey {
        @Parameters(index = "1", arity = "0..1", paramLabel = "VALUE", description = "Up to 1 MiB.")
        @Nullable
        String value;

        @Option(
                names = "--file",
                paramLabel = "FILE",
                description = "Take the value from this file, or from stdin if it is -.")
        @Nullable
        Path file;

        final byte[] value() throws IOException {
            if (value != null && file == null) {
                return Arguments.bytes(value);
            }
            if (value != null || file == null) {
                throw new IllegalArgumentException("give the value either after the key or with --file");
            }
            if (Files.isDirectory(file)) {
                throw new IllegalArgumentException(file + " is a directory; --file takes a file");
            }
            try (InputStream in = isStream(file) ? terminal().in() : Files.newInputStream(file)) {
                byte[] bytes = in.readNBytes(Limits.VALUE_BYTES + 1);
                if (bytes.length > Limits.VALUE_BYTES) {
                    throw new IllegalArgumentException("the value is over the limit of 1 MiB (" + Limits.VALUE_BYTES
                            + " bytes); shorten it or split it up");
                }
                return bytes;
            }
        }
    }

    @Command(name = "put", description = "Set a key's value.")
    public static final class Put extends Write {
        @Override
        protected int run(Tallystick client) throws IOException {
            if (receipt.isWanted()) {
                save(client.receipts().put(key(), value()));
            } else {
                whenFinal(client, client.put(key(), value()));
            }
            return Exit.DONE;
        }
    }

    @Command(name = "insert", description = "Set a key's value, unless the key exists.")
    public static final class Insert extends Write {
        @Override
        protected int run(Tallystick client) throws IOException {
            Optional<?> inserted = receipt.isWanted()
                    ? client.receipts().insert(key(), value()).map(this::save)
                    : whenFinal(client, client.insert(key(), value()));
            return doneIf(inserted.isPresent(), "already exists");
        }
    }

    @Command(name = "replace", description = "Set a key's value, only if the key exists.")
    public static final class Replace extends Write {
        @Override
        protected int run(Tallystick client) throws IOException {
            boolean found = receipt.isWanted()
                    ? save(client.receipts().replace(key(), value()))
                    : whenFinal(client, client.replace(key(), value())).isPresent();
            return doneIf(found, "not found");
        }
    }

    @Command(name = "delete", description = "Remove a key.")
    public static final class Delete extends OnKey {
        @Override
        protected int run(Tallystick client) {
            return doneIf(
                    receipt.isWanted()
                            ? save(client.receipts().delete(key()))
                            : whenFinal(client, client.delete(key())),
                    "not found");
        }
    }

    @Command(name = "get", description = "Print a key's value and a newline.")
    public static final class Get extends OnKey {
        @Option(
                names = "--file",
                paramLabel = "FILE",
                description = "Write exactly the value to this file, or to stdout if it is -.")
        @Nullable
        Path file;

        @Option(names = "--as-of", paramLabel = "TIME", description = "The value that a kept key had then.")
        @Nullable
        Instant asOf;

        @Override
        protected int run(Tallystick client) throws IOException {
            Optional<Entry> entry = receipt.isWanted()
                    ? getWithReceipt(client)
                    : whenFinal(
                            client,
                            asOf == null
                                    ? client.get(key())
                                    : client.ledger().asOf(asOf).get(key()));
            if (entry.isPresent() && file != null && !isStream(file)) {
                Files.write(file, entry.get().value());
            } else if (entry.isPresent()) {
                terminal().out().write(entry.get().value());
                if (file == null) {
                    println("");
                }
            }
            return doneIf(entry.isPresent(), "not found");
        }

        private Optional<Entry> getWithReceipt(Tallystick client) {
            Receipts.Read read = asOf == null
                    ? client.receipts().get(key())
                    : client.receipts().getAsOf(key(), asOf);
            save(read.receipt());
            return read.entry();
        }
    }

    private static boolean isStream(Path file) {
        return file.toString().equals("-");
    }
}
