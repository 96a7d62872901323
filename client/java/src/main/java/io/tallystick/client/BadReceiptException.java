package io.tallystick.client;

/** The text is not a receipt that one of this cluster's verifiers signed, so it proves nothing. */
public final class BadReceiptException extends TallystickException {

    BadReceiptException(String problem) {
        super("the receipt is not valid: " + problem, text -> new BadReceiptException(problem));
    }
}
