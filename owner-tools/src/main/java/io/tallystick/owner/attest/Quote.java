package io.tallystick.owner.attest;

import io.tallystick.protocol.bytes.Bytes;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.cert.X509Certificate;
import java.util.List;

/** An SGX quote of version 3, taken apart and not yet checked. */
public final class Quote {
    public static final int MAX_BYTES = 64 << 10;

    private static final int VERSION = 3;
    private static final int ECDSA_P256 = 2;
    private static final int PCK_CHAIN = 5;
    private static final int HEADER_BYTES = 48;
    private static final int PAIR_BYTES = 64;
    private static final String INTEL = "939a7233f79c4ca9940a0db3957f0607";

    public final ReportBody enclave;

    /** The header and the enclave's report. */
    final byte[] signed;

    final byte[] signature;
    final byte[] attestationKey;
    final ReportBody quotingEnclave;
    final byte[] quotingSignature;
    final byte[] authenticationData;

    /** The platform's certificate, its issuer's, and the root. */
    final List<X509Certificate> chain;

    private Quote(ByteBuffer in) {
        require(
                in.getShort() == VERSION && in.getShort() == ECDSA_P256 && in.getInt() == 0,
                "it is not an SGX quote of version 3");
        in.getInt();
        require(Bytes.hex(take(in, 16)).equals(INTEL), "it is not from Intel's quoting enclave");
        enclave = new ReportBody(take(in.position(HEADER_BYTES), ReportBody.BYTES));
        signed = take(in.rewind(), HEADER_BYTES + ReportBody.BYTES);
        require(in.getInt() == in.remaining(), "it is cut short, or goes on past its end");
        signature = take(in, PAIR_BYTES);
        attestationKey = take(in, PAIR_BYTES);
        quotingEnclave = new ReportBody(take(in, ReportBody.BYTES));
        quotingSignature = take(in, PAIR_BYTES);
        authenticationData = take(in, Short.toUnsignedInt(in.getShort()));
        require(
                in.getShort() == PCK_CHAIN && in.getInt() == in.remaining(),
                "it does not end with a chain of certificates");
        chain = Certificates.parse(take(in, in.remaining()));
        Refusal.BAD_CERTIFICATE.unless(
                chain.size() == 3, "the quote must hold the platform's certificate, its issuer's and the root");
    }

    public static Quote parse(byte[] bytes) {
        require(bytes.length >= HEADER_BYTES && bytes.length <= MAX_BYTES, "it is too short or too long to be a quote");
        try {
            return new Quote(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
        } catch (BufferUnderflowException e) {
            throw Refusal.MALFORMED_QUOTE.because("it is cut short");
        }
    }

    private static byte[] take(ByteBuffer in, int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return bytes;
    }

    private static void require(boolean holds, String otherwise) {
        Refusal.MALFORMED_QUOTE.unless(holds, otherwise);
    }
}
