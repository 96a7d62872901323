package io.tallystick.client;

/** The text is not a receipt that one of this cluster's verifiers signed. It proves nothing. */
public final class BadReceiptException extends TallystickException {
    private final String problem;

    BadReceiptException(String problem) {
        super("the receipt is not valid: " + problem);
        this.problem = problem;
    }

    @Override
    TallystickException copy() {
        return new BadReceiptException(problem);
    }
}
