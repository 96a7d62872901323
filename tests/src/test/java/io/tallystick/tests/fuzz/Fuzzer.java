package io.tallystick.tests.fuzz;

import io.tallystick.protocol.bytes.Bytes;
import io.tallystick.protocol.crypto.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Jazzer's way in to the target that the property {@code target} names. {@code tests/fuzz} runs it. */
public final class Fuzzer {
    private static Target target;

    private Fuzzer() {}

    /** Writes the target's seeds into a directory. */
    public static void main(String[] arguments) throws IOException {
        fuzzerInitialize();
        for (byte[] seed : target.seeds()) {
            Files.write(Path.of(arguments[0], Bytes.hex(Sha256.of(seed))), seed);
        }
    }

    public static void fuzzerInitialize() throws IOException {
        target = Target.named(System.getProperty("target"));
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        target.accept(input);
    }
}
