package io.tallystick.owner.attest;

import io.tallystick.protocol.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** What the processor says of one enclave, as SGX lays it out. */
public final class ReportBody {
    static final int BYTES = 384;

    private static final long DEBUG_FLAG = 2;

    private final ByteBuffer fields;

    ReportBody(byte[] bytes) {
        this.fields = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    byte[] bytes() {
        return fields.array();
    }

    int miscSelect() {
        return fields.getInt(16);
    }

    /** The flags, and then XFRM. */
    byte[] attributes() {
        return slice(48, 16);
    }

    public boolean isDebug() {
        return (fields.getLong(48) & DEBUG_FLAG) != 0;
    }

    public String mrenclave() {
        return Bytes.hex(slice(64, 32));
    }

    public String mrsigner() {
        return Bytes.hex(slice(128, 32));
    }

    public int product() {
        return Short.toUnsignedInt(fields.getShort(256));
    }

    public int svn() {
        return Short.toUnsignedInt(fields.getShort(258));
    }

    public byte[] reportData() {
        return slice(320, 64);
    }

    private byte[] slice(int at, int length) {
        return Arrays.copyOfRange(fields.array(), at, at + length);
    }
}
