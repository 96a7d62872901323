package io.tallystick.tests.enclave;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Programs;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks every interleaving of the models in {@code src/test/spin}. */
@Tag("long")
@Tag("parallel")
class SpinTest {
    @TempDir
    Path directory;

    @Test
    void counterAndHandoverHold() throws Exception {
        assertThat(check("counter", "ALL_RULES"))
                .contains("errors: 0")
                .doesNotContain("Search not completed", "too small");
    }

    @ParameterizedTest
    @ValueSource(strings = {"NO_ONE_SUCCESSOR", "NO_STOPPING", "NO_MAXIMA"})
    void theyFailWithoutARule(String macro) throws Exception {
        assertThat(check("counter", macro)).contains("assertion violated", "errors: 1");
    }

    @Test
    void transactionAcrossThreeShardsHolds() throws Exception {
        assertThat(check("transaction", "ALL_RULES"))
                .contains("errors: 0")
                .doesNotContain("Search not completed", "too small");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "NO_FINALITY",
                "NO_ONE_PART",
                "NO_PROMISE",
                "NO_LOCKS",
                "NO_EVERY_VOTE",
                "NO_ONE_DECISION",
                "NO_FLOOR",
                "NO_WAITING",
                "NO_NAMED_PREPARE",
                "NO_RISING",
                "NO_REPORTS",
                "NO_FORGOTTEN"
            })
    void itFailsWithoutARule(String macro) throws Exception {
        assertThat(check("transaction", macro)).contains("assertion violated", "errors: 1");
    }

    private String check(String model, String macro) throws Exception {
        Prerequisites.program("spin");
        Prerequisites.program("gcc");
        Files.copy(Prerequisites.ROOT.resolve("tests/src/test/spin/" + model + ".pml"), directory.resolve("model.pml"));
        String script = "cd \"$0\" && spin -a -D$1 model.pml && gcc -O1 -w -DSAFETY -o pan pan.c && ./pan -n";
        return Programs.succeed(directory, "sh", "-c", script, directory.toString(), macro);
    }
}
