package io.tallystick.protocol.past;

import io.tallystick.protocol.Position;
import io.tallystick.protocol.bytes.Buffer;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.request.Item;
import java.util.ArrayList;
import java.util.List;

/** The result of one scan request. */
public final class Rows {
    public final List<Row> all;

    /** The first key that the scan did not reach. It has no bytes if the range holds no more. */
    public final byte[] resumeKey;

    public Rows(List<Row> all, byte[] resumeKey) {
        this.all = all;
        this.resumeKey = resumeKey;
    }

    public static Rows read(Reader in) {
        var all = new ArrayList<Row>();
        int item = in.u8();
        for (; item == Item.ROW; item = in.u8()) {
            all.add(new Row(in.raw(in.u16()), Position.read(in), in.sized()));
        }
        in.skip(Integer.BYTES);
        return new Rows(all, in.raw(item == Item.PARTIAL ? in.u16() : 0));
    }

    public boolean isComplete() {
        return resumeKey.length == 0;
    }

    public Buffer write(Buffer out) {
        all.forEach(row -> row.version
                .write(out.u8(Item.ROW).u16(row.key.length).raw(row.key))
                .sized(row.value));
        return writeCount(out);
    }

    /** Appends the result of a count that has passed over these rows. */
    public Buffer writeCount(Buffer out) {
        out.u8(isComplete() ? Item.COMPLETE : Item.PARTIAL).i32(all.size());
        return isComplete() ? out : out.u16(resumeKey.length).raw(resumeKey);
    }
}
