package io.tallystick.enclave.side;

import java.io.IOException;

/** What only the processor can do for an enclave. The structures are SGX's own, and little-endian. */
public interface Hardware {
    int REPORT_BYTES = 432;
    int KEY_REQUEST_BYTES = 512;
    int KEY_BYTES = 16;

    /** A quote of this enclave over 64 bytes. */
    byte[] quote(byte[] reportData) throws IOException;

    /** This enclave's own report. */
    byte[] report() throws IOException;

    byte[] key(byte[] keyRequest) throws IOException;
}
