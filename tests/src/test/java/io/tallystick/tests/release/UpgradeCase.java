package io.tallystick.tests.release;

import io.tallystick.node.home.Home;
import io.tallystick.tests.support.Commands;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** One home, and the two builds that take turns on it. No process of either may raise an alarm. */
abstract class UpgradeCase {
    static final String NEWER = "is newer than this release";

    @TempDir
    Path directory;

    Home home;
    Release released;
    Release upgraded;
    Customer customer;

    /** This build's commands. */
    Commands tally;

    @BeforeEach
    void prepare() throws IOException {
        released = Release.last(directory);
        upgraded = Release.next(directory);
        home = new Home(directory.resolve("home"));
        customer = new Customer(directory, home);
        tally = new Commands(home);
    }

    @AfterEach
    void endProcesses() throws IOException {
        try (Release last = released;
                Release next = upgraded) {
            // Either is null if the test was skipped.
        }
    }

    String file(String name) {
        return directory.resolve(name).toString();
    }
}
