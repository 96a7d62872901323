package io.tallystick.sql.files;

/** The side of an account that an amount is on. A credit is read as positive, and a debit as negative. */
public enum AccountSide {
    CREDIT,
    DEBIT
}
