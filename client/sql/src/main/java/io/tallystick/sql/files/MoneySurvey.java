package io.tallystick.sql.files;

import io.tallystick.sql.value.SqlState;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The currencies and the marks of credit and debit in one column, which its numbers will not keep. */
final class MoneySurvey {
    private final String column;
    private final Optional<AccountSide> unmarkedSide;
    private @Nullable String currency;
    private @Nullable Sample withCurrency;
    private @Nullable Sample withOtherCurrency;
    private @Nullable Sample withoutCurrency;
    private @Nullable Sample credit;
    private @Nullable Sample debit;
    private @Nullable Sample unmarked;
    private @Nullable Sample unmarkedNegative;
    private boolean doubtful;
    private boolean clear;

    MoneySurvey(String column, Optional<AccountSide> unmarkedSide) {
        this.column = column;
        this.unmarkedSide = unmarkedSide;
    }

    void see(Amount amount, boolean isZero, Sample seen) {
        if (amount.currency() == null) {
            withoutCurrency = withoutCurrency == null && !isZero ? seen : withoutCurrency;
        } else if (currency == null) {
            currency = amount.currency();
            withCurrency = seen;
        } else if (withOtherCurrency == null && !currency.equals(amount.currency())) {
            withOtherCurrency = seen;
        }
        if (amount.side() == AccountSide.CREDIT && !isZero) {
            credit = credit == null ? seen : credit;
        } else if (amount.side() == AccountSide.DEBIT && !isZero) {
            debit = debit == null ? seen : debit;
        } else if (!isZero) {
            unmarked = unmarked == null ? seen : unmarked;
            unmarkedNegative = unmarkedNegative == null && amount.negative() ? seen : unmarkedNegative;
        }
        doubtful |= amount.doubtful();
        clear |= amount.isMarked() && !amount.doubtful();
    }

    /** Whether the letters are more likely units or parts of names. A column with both CR and DR is not in doubt. */
    boolean isDoubtful() {
        return doubtful && !clear && (credit == null || debit == null) && unmarkedSide.isEmpty();
    }

    Optional<String> currency() {
        return Optional.ofNullable(currency);
    }

    /** A message that quotes two values, if the column has more than one currency. */
    Optional<String> mixture() {
        return Optional.ofNullable(withOtherCurrency)
                .map(other -> "it mixes currencies: " + withCurrency + ", and " + other);
    }

    /** Says what the numbers leave out, and returns whether an amount with neither CR nor DR is a debit. */
    boolean conclude(Consumer<String> notes) {
        // A card statement marks only its few credits. Reading the bare charges as positive too would be wrong.
        if (credit != null && debit == null && unmarked != null && unmarkedNegative == null && unmarkedSide.isEmpty()) {
            throw SqlState.BAD_ARGUMENT.failure(unmarked.in(column) + " may be a debit, since " + credit
                    + "; give --unmarked " + DataFile.plainName(column) + "=debit, or =credit");
        }
        if (currency != null) {
            notes.accept("column " + column + " is in " + currency + ", which only a text column keeps"
                    + (withoutCurrency == null ? "" : "; " + withoutCurrency + ", with no currency"));
        }
        if (credit != null || debit != null) {
            notes.accept("in column " + column + ", credits are read as positive and debits as negative"
                    + (unmarked == null || unmarkedSide.isPresent() ? "" : "; " + unmarked + ", read as it stands"));
        }
        boolean unmarkedAreDebits = unmarkedSide.equals(Optional.of(AccountSide.DEBIT));
        if (unmarkedAreDebits && unmarkedNegative != null) {
            notes.accept(
                    unmarkedNegative.in(column) + " is read as a refund and stored as positive, like every negative"
                            + " amount with no mark there; if those are the debits, leave out --unmarked");
        }
        return unmarkedAreDebits;
    }
}
