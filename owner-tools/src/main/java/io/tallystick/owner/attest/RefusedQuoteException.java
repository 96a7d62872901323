package io.tallystick.owner.attest;

/** A quote, or the collateral that came with it, does not show an enclave that the policy admits. */
public final class RefusedQuoteException extends RuntimeException {
    private final Refusal refusal;

    RefusedQuoteException(Refusal refusal, String reason) {
        // Some of it comes from whoever made the quote.
        super(refusal + ": " + reason.replaceAll("[^ -~]", "?"));
        this.refusal = refusal;
    }

    public Refusal refusal() {
        return refusal;
    }
}
