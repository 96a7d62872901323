package io.tallystick.tests.sql;

import io.tallystick.bench.sql.Sql;
import io.tallystick.tests.support.Front;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Tests that share a node, each with an empty database of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OneNode {
    Front front;
    Sql sql;
    String database;
    private int tests;

    @BeforeAll
    void startNode(@TempDir Path directory) throws IOException {
        front = new Front(directory, 1, Front.Secrecy.PLAIN);
    }

    @BeforeEach
    void connect() throws SQLException {
        database = "test" + ++tests;
        sql = front.sql("?database=" + database);
    }

    @AfterAll
    void stopNode() throws IOException {
        front.close();
    }
}
