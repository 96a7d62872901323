package io.tallystick.tests.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.support.HomeFixture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The journal in {@code tally demo}. */
@Tag("long")
@Tag("parallel")
class DemoTest extends HomeFixture {
    @Test
    void rewrittenEntryIsRefusedAndAHiddenOneIsCaught() {
        assertThat(tally.succeed("demo"))
                .containsSubsequence(
                        "append-only",
                        "tries to rewrite the entry",
                        "REFUSED: the key 'journal/0002' is append-only",
                        "hides that entry",
                        "CAUGHT: ",
                        "it serves again",
                        "The fine's history is one write, by admin");
        assertThat(home.root()).doesNotExist();
    }
}
