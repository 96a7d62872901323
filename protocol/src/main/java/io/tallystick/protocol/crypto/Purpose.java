package io.tallystick.protocol.crypto;

import io.tallystick.protocol.bytes.Buffer;

/** What a signature is for. It is signed along with the message, so no signature can stand in for another kind. */
public enum Purpose {
    CLUSTER_FILE("cluster file"),
    GENESIS("genesis"),
    SUCCESSION("succession"),
    PROVISION("provision"),
    HELLO("hello"),
    WELCOME("welcome"),
    ALARM("alarm"),
    RECEIPT("receipt");

    private final String label;

    Purpose(String label) {
        this.label = label;
    }

    byte[] bind(byte[] message) {
        return new Buffer().text("tallystick " + label).raw(message).toArray();
    }
}
