package io.tallystick.tests.sql;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.io.IOException;
import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An import finds a file's encoding, header and rows as they were meant, or says what it assumed, or refuses it. */
class ImportLayoutTest extends Imports {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "n,who\n1,Ada\n2,\"Bo\n3,Cy\n",
                "n\twho\r\n1\tAda\r\n2\t\"Bo\r\n3\tCy",
                "n;who\r1;Ada\r2;\"Bo\r",
                "n,who\n1,Ada\n2,\"",
                "n,who\n1,Ada\n\"2,Bo\n3,Cy\n",
                "n,who\n1,Ada\n2,\"Bo\"\"\n"
            })
    void quoteThatIsNeverClosedIsRefusedAtItsLine(String text) throws IOException {
        file(text).isRefused("line 3: a quote is opened and never closed");
    }

    @Test
    void strayQuotesArePointedOutAndSoundOnesAreNot() throws IOException {
        file("n,\"who\n1,Ada\n").isRefused("line 1: a quote is opened");
        file("n,who\n1,\"Ada\n2,\"Bo\"\n").isRefused("line 2", "stray quote");
        file("n,who\n1,\"Ada\n2,Bo\"\n").gives("n:1,who:'Ada\\n2,Bo'").saying("line 2 has quotes around");
        file("n,who\n1,\"Ada\n\n\"").silentlyGives("n:1,who:'Ada\\n\\n'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2025-03-14,-8.10,Baker\n2025-03-15,-4.00,Tram\n",
                "14.03.2025;-8,10;Baker\n15.03.2025;-4,00;Tram\n",
                "2025-03-14,-8.10,Baker\n",
                "2025-03-14,8.10,8.10\n2025-03-15,4.00,12.10\n",
                "2025-03-14,ATM,-20.00\n2025-03-15,1041,-4.00\n",
                "Baker,$8.10\nTram,$4.00\n",
                "Baker,n/a,3\nTram,4.00,5\n",
                "4,7,9\n5,1,2\n",
                "Ada,1990\nBo,1985\n",
                "Ada,ada@example.org\nBo,bo@example.org\n"
            })
    void rowIsNotTakenForAHeader(String text) throws IOException {
        file(text).isRefused("line 1", "no header", "--no-header");
    }

    @Test
    void fileWithNoHeaderGivesEveryRow() throws IOException {
        String text = "2025-03-14,-8.10\n2025-03-15,\n";
        file(text, "--no-header")
                .silentlyGives("column_1:'2025-03-14',column_2:-8.10", "column_1:'2025-03-15',column_2:null");
        String[] named = {"paid:'2025-03-14',cost:-8.10", "paid:'2025-03-15',cost:null"};
        file(text, "--no-header", "--columns", "paid,cost", "--key", "paid").gives(named);
        into("paid DATE, cost DECIMAL(9, 2)", text, "--no-header").gives(named);
        into("paid DATE, cost DECIMAL(9, 2)", text).isRefused("--no-header");
        into("paid DATE", text, "--no-header").isRefused("line 1: it has 2 fields");
        into("a INT, b INT", "1,2\n", "--no-header", "--columns", "b,a").gives("a:2,b:1");
        file(text, "--no-header", "--columns", "a,A").isRefused("twice");
        file(text, "--columns", "a,b").isRefused("--no-header");
        file(text, "--no-header", "--header-line", "1").isRefused("not both");
        file("{\"a\":1}", "--no-header").isRefused("JSON");
    }

    @Test
    void headerMayHaveNumbersOrDatesForNames() throws IOException {
        file("land,2024,2025\nPeru,3,4\n").gives("land:'Peru',2024:3,2025:4");
        file("0,1\n7,8\n").gives("0:7,1:8");
        file("shoe,38,40,42\nClog,1,0,2\n").gives("shoe:'Clog',38:1,40:0,42:2");
        file("who,2025-03-14\nAda,3\n").silentlyGives("who:'Ada',2025-03-14:3");
        file("id,10\n1,3\n").gives("id:1,10:3").saying("like the rows below it");
        file("land,1960,1961\nPeru,1950,1970\n").gives("land:'Peru',1960:1950,1961:1970");
        file("land,1,2\nPeru,7,8\n").gives("land:'Peru',1:7,2:8");
        file("land,0.25,0.5,0.75\nPeru,7,8,9\n").gives("land:'Peru',0.25:7,0.5:8,0.75:9");
        file("land,30,20\nPeru,0.7,0.8\n").gives("land:'Peru',30:0.7,20:0.8");
        file("who,town\nAda,Lima\n").silentlyGives("who:'Ada',town:'Lima'");
        file("size,10\nS,3\n", "--header-line", "1").silentlyGives("size:'S',10:3");
        file("size,10\nS,3\n", "--key", "size").silentlyGives("size:'S',10:3");
        into("\"size\" TEXT, \"10\" INT", "size,10\nS,3\n").gives("size:'S',10:3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Holder,Opened,Closed\nAda,2025-03-01,2025-03-31\n\n",
                "Holder,Branch,Kind\nAda,Lima,Savings\n,,\n",
                "Holder,Ada,\nOpened,2025-03-01,\nBalance,12.00,\n",
                "Holder,Branch,Balance\nAda,Lima,12.00\nBo,Lima,13.00\n"
            })
    void summaryAboveTheHeaderIsNotTakenForTheTable(String summary) throws IOException {
        String text = summary + "Paid,Who,Cost\n2025-03-14,Baker,-8.10\n";
        file(text).isRefused("--header-line 4");
        file(text, "--header-line", "4").gives("paid:'2025-03-14',who:'Baker',cost:-8.10");
    }

    @Test
    void wordsAboveWordsAreSaidToBeTakenForTheHeader() throws IOException {
        file("Ada,Lima\nBo,Oslo\n").gives("ada:'Bo',lima:'Oslo'").saying("taking line 1 as the header", "--no-header");
        file("Who,Town\nBo,Oslo\n", "--key", "who").silentlyGives("who:'Bo',town:'Oslo'");
        into("who TEXT, town TEXT", "Ada,Lima\nBo,Oslo\n").isRefused("no column Ada", "--no-header");
    }

    @Test
    void rowOfWordsRightBelowTheHeaderIsStillARow() throws IOException {
        file("who,from,to\nAda,soon,later\nBo,2025-03-14,2025-03-15\n")
                .gives("who:'Ada',from:'soon',to:'later'", "who:'Bo',from:'2025-03-14',to:'2025-03-15'")
                .saying("line 2 looks like a header", "--header-line 2");
    }

    @Test
    void decimalCommasAreNotTakenForTheDelimiter() throws IOException {
        file("1,5;2,5\n3,5;4,5\n", "--no-header").gives("column_1:1.5,column_2:2.5", "column_1:3.5,column_2:4.5");
        file("Ada;2,5\n", "--no-header").gives("column_1:'Ada',column_2:2.5");
        file("v\n2,5\n3,5\n").gives("v:2.5", "v:3.5");
    }

    @Test
    void fileThatCannotBeReadIsToldWhy() throws IOException {
        file("").isRefused("is empty");
        file("a\n1\n", "--header-line", "3").isRefused("nothing from line 3 on");
        file("a,b\nAda\0,1\n").isRefused("NUL character");
        file("{\"a\":+1}").isRefused("line 1: it is not valid JSON", "plus signs; mend it");
        file("[{\"a\":1},\n{\"a\":2}").isRefused("line 2", "close marker for Array; mend it");
    }

    @Test
    void headerMayBeFarDown() throws IOException {
        file("a remark; or two\n".repeat(150) + "a,b\n1,2\n", "--header-line", "151")
                .gives("a:1,b:2");
    }

    @Test
    void rowsThatMayNotBeRowsArePointedOut() throws IOException {
        file("who,n\nAda,1\nTotal,1\n")
                .gives("who:'Ada',n:1", "who:'Total',n:1")
                .saying("line 3 looks like a total");
        file("a,b\nx,y\na,b\n").gives("a:'x',b:'y'", "a:'a',b:'b'").saying("line 3 repeats the header");
        file("who,n\nAda,1\n\nBo,due\nCy,2\n")
                .gives("who:'Ada',n:'1'", "who:'Bo',n:'due'", "who:'Cy',n:'2'")
                .saying("column n is taken as text, because line 4");
    }

    @Test
    void tabCanBeNamed() throws IOException {
        String text = "a\tb\nx,y\t2\n";
        file(text, "--delimiter", "\\t").gives("a:'x,y',b:2");
        file(text, "--delimiter", "tab").gives("a:'x,y',b:2");
        file(text, "--delimiter", "\t").gives("a:'x,y',b:2");
        file(text, "--delimiter", "::").isRefused("not a single character, or tab");
    }

    @Test
    void unknownEncodingIsRefusedWithExamples() throws IOException {
        file("a\n1\n", "--encoding", "ansi").isRefused("'ansi' is not an encoding such as UTF-8");
        file("a\n1\n", "--encoding", "utf 8").isRefused("'utf 8' is not an encoding such as UTF-8");
    }

    @Test
    void repeatedColumnIsNamed() throws IOException {
        file("Date,Amount,amount\n2026-01-01,1,2\n").isRefused("line 1", "the column amount twice");
    }

    @Test
    void encodingThatIsAssumedIsNamed() throws IOException {
        String text = "who\nMałgorzata\n";
        byte[] polish = text.getBytes(Charset.forName("windows-1250"));
        file(polish).gives("who:'Ma³gorzata'").saying("windows-1252 is assumed", "--encoding");
        file(polish, "--encoding", "windows-1250").silentlyGives("who:'Małgorzata'");
        file(text.getBytes(UTF_16LE)).gives("who:'Małgorzata'").saying("UTF-16LE is assumed");
        file(("\uFEFF" + text).getBytes(UTF_16LE)).silentlyGives("who:'Małgorzata'");
        file("{\"a\":\"\\ud83d\"}").isRefused("line 1", "surrogate");
    }
}
