package io.tallystick.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.tests.support.Directories;
import io.tallystick.tests.support.Prerequisites;
import io.tallystick.tests.support.Randomness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keeps the fuzz targets working, on their seeds, on simple changes to those, and on all that Jazzer has found. */
class TargetsTest {
    @ParameterizedTest
    @ValueSource(strings = {"frame", "batch", "page", "log", "checkpoint", "cluster"})
    void badInputGivesATypedError(String name) throws IOException {
        Target target = Target.named(name);
        var random = Randomness.seeded(1);
        assertThat(target.seeds()).isNotEmpty();
        for (byte[] seed : target.seeds()) {
            target.accept(seed);
            for (int i = 0; i < 5; i++) {
                byte[] changed = seed.clone();
                changed[random.nextInt(seed.length)] = (byte) random.nextInt();
                target.accept(changed);
                target.accept(Arrays.copyOf(seed, random.nextInt(seed.length)));
            }
        }
        Path findings = Prerequisites.ROOT.resolve("tests/src/test/findings").resolve(name);
        if (Files.exists(findings)) {
            for (Path finding : Directories.contents(findings).keySet()) {
                target.accept(Files.readAllBytes(finding));
            }
        }
    }
}
