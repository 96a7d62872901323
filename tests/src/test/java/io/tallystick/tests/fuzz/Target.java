package io.tallystick.tests.fuzz;

import io.tallystick.protocol.bytes.Buffer;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Something that parses bytes from outside. {@link #accept} throws only if the product has mishandled them. */
interface Target {
    /** Valid inputs, for the fuzzer to start from. */
    List<byte[]> seeds() throws IOException;

    void accept(byte[] input) throws IOException;

    static Target named(String name) throws IOException {
        return switch (name) {
            case "frame" -> new FrameTarget();
            case "batch" -> new BatchTarget();
            case "page" -> new PageTarget();
            case "log" -> new StoredFileTarget("/data/log-");
            case "checkpoint" -> new StoredFileTarget("/data/checkpoint-");
            case "cluster" -> new TextFileTarget();
            default -> throw new IllegalArgumentException("there is no target " + name);
        };
    }

    /** An input whose first byte picks what is done with the rest. */
    static byte[] inMode(int mode, byte[] rest) {
        return new Buffer().u8(mode).raw(rest).toArray();
    }

    static int mode(byte[] input, int modes) {
        return input.length == 0 ? 0 : Byte.toUnsignedInt(input[0]) % modes;
    }

    static byte[] rest(byte[] input) {
        return Arrays.copyOfRange(input, Math.min(1, input.length), input.length);
    }
}
