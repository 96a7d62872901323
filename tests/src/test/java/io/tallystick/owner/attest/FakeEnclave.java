package io.tallystick.owner.attest;

import io.tallystick.enclave.side.Hardware;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.cluster.EnclavePolicy;
import io.tallystick.protocol.crypto.Sha256;
import java.util.Arrays;
import java.util.List;

/** The hardware of one enclave on one processor, whose quotes come from a {@link FakeIntel}. */
public record FakeEnclave(FakeIntel intel, int processor, String mrenclave) implements Hardware {
    public static final String SIGNER = "51".repeat(32);

    public EnclavePolicy policy() {
        return new EnclavePolicy(
                List.of(new EnclavePolicy.Build(mrenclave, SIGNER, 0, 1)), EnclavePolicy.USUAL_STATUSES, List.of());
    }

    @Override
    public byte[] quote(byte[] reportData) {
        return intel.quote(FakeIntel.report(mrenclave, SIGNER, 0, 1, 5, reportData));
    }

    @Override
    public byte[] report() {
        return Arrays.copyOf(FakeIntel.report(mrenclave, SIGNER, 0, 1, 5, new byte[0]), REPORT_BYTES);
    }

    /** As on a real processor, the measurement counts only if the request's policy asks for it. */
    @Override
    public byte[] key(byte[] request) {
        String measurement = (request[2] & 1) == 0 ? "" : mrenclave;
        Buffer inputs = new Buffer().i32(processor).text(measurement).raw(request);
        return Arrays.copyOf(Sha256.of(inputs.toArray()), KEY_BYTES);
    }
}
