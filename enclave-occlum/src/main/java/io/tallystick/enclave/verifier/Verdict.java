package io.tallystick.enclave.verifier;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.protocol.verifier.Answer;

/** The answer to an instruction that passed every check. */
final class Verdict {
    static final Verdict DONE = done(new byte[0]);

    final int kind;
    final byte[] bytes;

    private Verdict(int kind, byte[] bytes) {
        this.kind = kind;
        this.bytes = bytes;
    }

    static Verdict done(byte[] bytes) {
        return new Verdict(Answer.DONE, bytes);
    }

    static Verdict refused(byte[] bytes) {
        return new Verdict(Answer.REFUSED, bytes);
    }

    static Verdict refused(String reason) {
        return refused(reason.getBytes(UTF_8));
    }
}
