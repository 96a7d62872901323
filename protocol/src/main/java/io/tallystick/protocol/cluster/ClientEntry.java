package io.tallystick.protocol.cluster;

import io.tallystick.protocol.bytes.Lines;
import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.crypto.PublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** A client as the cluster file lists it: a name for people, a key, and grants. */
public final class ClientEntry {
    private final String name;
    private final PublicKey key;
    private final List<Grant> grants;

    public ClientEntry(String name, PublicKey key, List<Grant> grants) {
        if (!name.matches("[A-Za-z0-9][A-Za-z0-9._-]{0,63}")) {
            throw new MalformedException("a client's name is 1 to 64 letters, digits, dots, dashes or underscores,"
                    + " and starts with a letter or digit");
        }
        this.name = name;
        this.key = key;
        this.grants = List.copyOf(grants);
    }

    static ClientEntry parse(Lines lines) {
        List<String> fields = lines.fields("client", 2);
        var grants = new ArrayList<Grant>();
        for (String field : fields.subList(2, fields.size())) {
            grants.add(Grant.parse(field, lines));
        }
        return new ClientEntry(fields.get(0), new PublicKey(lines.hex(fields.get(1), PublicKey.BYTES)), grants);
    }

    public String name() {
        return name;
    }

    public PublicKey key() {
        return key;
    }

    public List<Grant> grants() {
        return grants;
    }

    public boolean allowsKey(boolean write, byte[] bytes, int at, int length) {
        for (int i = 0; i < grants.size(); i++) {
            if (grants.get(i).allowsKey(write, bytes, at, length)) {
                return true;
            }
        }
        return false;
    }

    /** Whether one grant, to read or else to prune, covers the whole range. */
    public boolean allowsRange(boolean prune, byte[] bounds, int fromAt, int fromLength, int toAt, int toLength) {
        for (int i = 0; i < grants.size(); i++) {
            if (grants.get(i).allowsRange(prune, bounds, fromAt, fromLength, toAt, toLength)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public String toString() {
        return "client " + name + " " + key
                + grants.stream().map(grant -> " " + grant).collect(Collectors.joining());
    }
}
