package io.tallystick.cli.data;

import static java.util.Objects.requireNonNull;

import io.tallystick.client.Receipt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that asks for a receipt. */
final class ReceiptFile {
    @Option(
            names = "--receipt",
            paramLabel = "FILE",
            description = "Write the verifier's signed statement of the result to this file.")
    @Nullable
    Path path;

    /** A path that cannot be written is refused before anything is changed. */
    boolean isWanted() {
        if (path == null) {
            return false;
        }
        Path parent = path.toAbsolutePath().getParent();
        if (parent == null || Files.isDirectory(path) || !Files.isWritable(Files.exists(path) ? path : parent)) {
            throw new IllegalArgumentException(
                    "cannot write a receipt to " + path + "; name a file in a directory that exists and is writable");
        }
        return true;
    }

    void save(Receipt signed, Consumer<String> warn) {
        try {
            Files.writeString(requireNonNull(path), signed.toJson());
        } catch (IOException e) {
            // The result is final, so the command must not be taken for one that changed nothing.
            warn.accept("warning: " + path + " could not be written, so here is the receipt: " + signed.toJson());
        }
    }
}
