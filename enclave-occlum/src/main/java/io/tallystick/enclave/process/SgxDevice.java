package io.tallystick.enclave.process;

import io.tallystick.enclave.side.Hardware;
import java.io.IOException;

/** Occlum's {@code /dev/sgx}, through the shim in {@code src/main/c}. */
final class SgxDevice implements Hardware {
    SgxDevice() {
        System.loadLibrary("tallysgx");
    }

    @Override
    public native byte[] quote(byte[] reportData) throws IOException;

    @Override
    public native byte[] report() throws IOException;

    @Override
    public native byte[] key(byte[] keyRequest) throws IOException;
}
