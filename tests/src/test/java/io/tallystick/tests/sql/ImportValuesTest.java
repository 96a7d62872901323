package io.tallystick.tests.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An import reads each value as it was meant, or says what it assumed, or refuses the file. */
class ImportValuesTest extends Imports {
    @Test
    void pointThatMayMarkThousandsIsNotTakenOnTrust() throws IOException {
        String text = "am\tn\n14.03.2025\t-7.000\n15.03.2025\t45\n";
        file(text).isRefused("line 2: -7.000 in column n", "--decimal");
        file(text, "--decimal", "comma").gives("am:'2025-03-14',n:-7000", "am:'2025-03-15',n:45");
        file(text.replace('\t', ',')).isRefused("--decimal");
        file("k|n\na|7.500\nb|45\n").isRefused("--decimal");
        file(column("7.000 €")).isRefused("--decimal");
        into("k TEXT, n BIGINT", "k\tn\na\t7.000\n").isRefused("--decimal");
        file("k\tn\na\t7.125\n").gives("k:'a',n:7.125").saying("give --decimal comma");
        file("k,n\n\"1,5\",7.125\n").gives("k:1.5,n:7125").saying("as in another column");
    }

    @Test
    void threeDecimalsAreStillDecimals() throws IOException {
        file("k,n\na,7.250\nb,1.125\n").silentlyGives("k:'a',n:7.250", "k:'b',n:1.125");
        file("k\tn\n0.5\t7.250\n").silentlyGives("k:0.5,n:7.250");
        into("k TEXT, n DECIMAL(9, 3)", "k\tn\na\t7.250\n").silentlyGives("k:'a',n:7.250");
    }

    @Test
    void numbersOfJsonHaveADecimalPointWhateverItsStringsHave() throws IOException {
        into("a DECIMAL(9, 3), b DECIMAL(9, 1)", "{\"a\":7.125,\"b\":\"1,5\"}").gives("a:7.125,b:1.5");
        file("{\"a\":7.125}", "--decimal", "comma").gives("a:7.125");
    }

    @Test
    void noDigitIsLostToADouble() throws IOException {
        file(column("4E2", "9007199254740995"))
                .gives("v:400", "v:9007199254740995")
                .saying("4E2", "--text");
        file(column("1e-2", "0.12345678901234567891")).gives("v:0.01000000000000000000", "v:0.12345678901234567891");
        file(column("1e-400")).gives("v:'1e-400'").saying("taken as text");
        file(column("1.5e-9", "1.000000000000000056e-01")).silentlyGives("v:1.5E-9", "v:0.1");
        into("v DOUBLE", column("9007199254740995")).isRefused("line 2", "another number");
        into("v DOUBLE", column("0.12345678901234567891"))
                .gives("v:0.12345678901234568")
                .saying("rounded");
    }

    @Test
    void noFractionOfASecondIsCut() throws IOException {
        into("v TIMESTAMP(0)", column("2025-03-14 10:00:00.5")).isRefused("line 2", "would round");
        file(column("2025-03-14 10:00:00.1234567"))
                .gives("v:'2025-03-14 10:00:00.1234567'")
                .saying("microseconds");
        file(column("2025-03-14T10:00:00.1234560Z")).silentlyGives("v:'2025-03-14 10:00:00.123456'");
    }

    /** Each row has spellings of 1250.50, then spellings of -7.00, with semicolons between them. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            $1,250.50;$ 1250.50;+$1250.50         | ($7.00);-$7.00;$-7.00;$(7.00);$7.00-;- $7
            1.250,50 €;€1250,50;EUR 1\u00a0250,50 | -7,00\u00a0€;\u22127,00 EUR;7,00- €;-7,- €
            £1,250.50 CR;GBP1250.50Cr             | £7.00 DR;DR £7.00;£7.00 Dr.;(£7.00) DR
            1,250.50 CR;1250.50 credit            | 7.00DR;7 DR;-7.00 Debit
            1.250,50 H                            | 7,00 S
            1250.50 C                             | 7.00 D;7.00 DB
            1250.50+                              | 7.00-;\u20137.00
            CHF 1'250.50                          | CHF -7.\u2013
            R$ 1.250,50                           | -R$ 7,00
            1 250,50 zł                           | -7,00 zł
            $1,250.50 CAD                         | CAD -7.00
            R 1 250.50                            | -R7.00
            Rs.1,250.50                           | Rs. -7
            """)
    void amountsAreReadAsBanksWriteThem(String credits, String debits) throws IOException {
        String text = column((credits + ";" + debits).split(";", -1));
        String stored = credits.replaceAll("[^;]+", "v:1250.50") + ";" + debits.replaceAll("[^;]+", "v:-7.00");
        String[] rows = stored.split(";", -1);
        file(text).gives(rows);
        into("v DECIMAL(9, 2)", text).gives(rows);
    }

    @Test
    void currencyThatIsDroppedIsNamed() throws IOException {
        file(column("$1,250", "$7")).gives("v:1250", "v:7").saying("column v is in $");
        file(column("₹12,34,567.00", "7.00")).gives("v:1234567.00", "v:7.00").saying("INR", "line 3 has 7.00");
        file(column("$7.00"), "--text", "v").silentlyGives("v:'$7.00'");
        into("v DECIMAL(9, 2)", column("-7.00 CR")).isRefused("line 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"€7.00", "7.00 USD", "A$7.00", "$7.00 CAD"})
    void currenciesAreNotMerged(String other) throws IOException {
        String text = column("$5.00", other);
        file(text).gives("v:'$5.00'", "v:'" + other + "'").saying("mixes currencies", "line 3");
        into("v DECIMAL(9, 2)", text).isRefused("mixes currencies", "line 2", "line 3");
    }

    @Test
    void bareAmountsBesideCreditsNeedTheirSide() throws IOException {
        String card = column("20.00", "7.00 CR");
        file(card).isRefused("line 2", "--unmarked v=debit");
        file(card, "--unmarked", "v=debit").gives("v:-20.00", "v:7.00");
        file(card, "--unmarked", "v=credit").gives("v:20.00", "v:7.00");
        file(column("20.00"), "--unmarked", "V=debit").gives("v:-20.00");
        file(card, "--unmarked", "w=debit").isRefused("no column w");
        file(column("20.00", "7.00 DR")).gives("v:20.00", "v:-7.00").saying("debits as negative");
    }

    @Test
    void negativeAmountThatBecomesPositiveIsPointedOut() throws IOException {
        String signed = column("6.00", "-5.00", "(1.00)");
        file(signed, "--unmarked", "v=debit")
                .gives("v:-6.00", "v:5.00", "v:1.00")
                .saying("line 3: -5.00", "stored as positive", "leave out --unmarked");
        file(signed, "--unmarked", "v=credit").silentlyGives("v:6.00", "v:-5.00", "v:-1.00");
        file(column("6.00"), "--unmarked", "v=debit").silentlyGives("v:-6.00");
    }

    @ParameterizedTest
    @ValueSource(strings = {"TOP 10", "AMD64", "EUR1", "R2", "4 Dr", "DR 101", "12C", "21.50 C", "18+", "CR7"})
    @ValueSource(strings = {"007", "192.168.100.200", "5 kg"})
    void nameThatHasDigitsStaysText(String name) throws IOException {
        file(column(name)).gives("v:'" + name + "'");
    }

    @Test
    void wholeAmountsAreReadWhenTheirMarksAreBeyondDoubt() throws IOException {
        file(column("100CR", "50DR")).gives("v:100", "v:-50");
        file(column("1250円", "-30円")).gives("v:1250", "v:-30");
        file(column("CAD 100")).gives("v:'CAD 100'").saying("may be a unit", "create the table first");
        into("v INT", column("CAD 100")).gives("v:100");
        into("v INT", column("12 S")).isRefused("line 2", "'12 S'");
        file(column("0.00 CR", "5.00")).gives("v:0.00", "v:5.00");
    }

    @Test
    void jsonIsReadAsProgramsWriteIt() throws IOException {
        String python = "{\"a\":NaN}\n{\"a\":1.5}\n";
        file(python).gives("a:'NaN'", "a:'1.5'").saying("--null");
        file(python, "--null", "NaN").silentlyGives("a:null", "a:1.5");
        file("{\"a\":[NaN,1.10]}").gives("a:'[NaN,1.10]'");
        file("{\"a\":\"7.50\"}").gives("a:'7.50'").saying("7.50 in quotes", "create the table first");
        file("{\"a\":\"75\"}").silentlyGives("a:'75'");
    }

    @Test
    void timeThatIsMovedToUtcIsPointedOut() throws IOException {
        file(column("2025-03-14T10:00:00+02:00"))
                .gives("v:'2025-03-14 08:00:00'")
                .saying("line 2", "converted to UTC");
        file(column("2025-03-14T10:00:00+00:00")).silentlyGives("v:'2025-03-14 10:00:00'");
    }

    @Test
    void daysOfASpreadsheetArePointedOut() throws IOException {
        file("Due date\n46024\n").gives("due_date:46024").saying("format them as dates");
        file("updates\n46024\n").silentlyGives("updates:46024");
    }

    @Test
    void plainKeysKeepMoneyAsItIsWritten() {
        front.tally.run("k,cost\na,$7.00\n".getBytes(UTF_8), "import", "-", "--key", "k", "--prefix", "money/");
        assertThat(front.tally.succeed("get", "money/a")).contains("\"cost\":\"$7.00\"");
    }

    @Test
    void dashAmongNumbersOrDatesIsNull() throws IOException {
        String text = "paid,spent,got\n2025-03-14,8.10,\u2013\n--,-,4.00\n";
        String[] rows = {"paid:'2025-03-14',spent:8.10,got:null", "paid:null,spent:null,got:4.00"};
        file(text).gives(rows).saying("line 3: - in column spent is read as NULL");
        into("paid DATE, spent DECIMAL(9, 2), got DECIMAL(9, 2)", text).gives(rows);
        into("v INT", column("-")).gives("v:null");
        file(column("Ada", "-")).silentlyGives("v:'Ada'", "v:'-'");
        file(column("5", "-"), "--key", "v").gives("v:'-'", "v:'5'");
        file(column("5", "n/a"), "--null", "n/a").silentlyGives("v:5", "v:null");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            5           | n/a
            1.5         | 2,5
            2025-03-14  | 2025-02-30
            14/03/2025  | 03/14/2025
            14 Mar 2025 | soon
            14.03.25    | 15.03.25
            true        | maybe
            0012.50     | 7.00
            12.50 zl    | 7.00 zl
            -           | -
            1           | 123456789012345678901234567890123456789
            """)
    void columnIsNotMadeTextInSilence(String first, String second) throws IOException {
        file(column(first, second))
                .gives("v:'" + first + "'", "v:'" + second + "'")
                .saying("column v is taken as text, because");
    }

    @Test
    void dateOrderThatIsNotFollowedIsPointedOut() throws IOException {
        file(column("03.04.2025"), "--date-order", "mdy")
                .gives("v:'2025-04-03'")
                .saying("day first");
    }
}
