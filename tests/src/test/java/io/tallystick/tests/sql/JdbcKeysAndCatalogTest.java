package io.tallystick.tests.sql;

import static io.tallystick.tests.sql.Answers.assertFails;
import static java.sql.Statement.RETURN_GENERATED_KEYS;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Defaults;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The results that the driver makes itself: generated keys, and the catalog. */
class JdbcKeysAndCatalogTest extends OneNode {
    private Statement statement;

    @BeforeEach
    void createTable() throws SQLException {
        sql.script("CREATE TABLE t (price DECIMAL(5, 2) DEFAULT 5, id INT PRIMARY KEY,"
                + " made TIMESTAMP DEFAULT CURRENT_TIMESTAMP)");
        statement = sql.connection.createStatement();
    }

    private static List<String> labels(ResultSet result) throws SQLException {
        var labels = new ArrayList<String>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            labels.add(result.getMetaData().getColumnLabel(i));
        }
        return labels;
    }

    private static List<String> rows(ResultSet result) throws SQLException {
        var rows = new ArrayList<String>();
        while (result.next()) {
            var cells = new ArrayList<String>();
            for (String label : labels(result)) {
                cells.add(label + "=" + result.getString(label));
            }
            rows.add(String.join(" ", cells));
        }
        return rows;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void insertGivesItsKeysOrTheColumnsAskedFor(boolean autoCommit) throws Exception {
        sql.connection.setAutoCommit(autoCommit);
        assertThat(statement.executeUpdate("/* two */ insert INTO t (id) VALUES (2), (1)", RETURN_GENERATED_KEYS))
                .isEqualTo(2);
        assertThat(rows(statement.getGeneratedKeys())).containsExactly("id=2", "id=1");

        statement.execute("INSERT INTO t (id, price) SELECT MAX(id) + 1, 1.005 FROM t", new int[] {2, 1});
        assertThat(rows(statement.getGeneratedKeys())).containsExactly("id=3 price=1.01");

        PreparedStatement insert =
                sql.connection.prepareStatement("INSERT INTO t (id) VALUES (4)", new String[] {"MADE", "price"});
        insert.executeUpdate();
        assertThat(rows(insert.getGeneratedKeys()))
                .hasSize(1)
                .isEqualTo(rows(statement.executeQuery("SELECT made, price FROM t WHERE id = 4")));
        assertThat(sql.connection.getMetaData().supportsGetGeneratedKeys()).isTrue();
    }

    @Test
    void batchGivesTheKeysOfWhatTookEffect() throws Exception {
        PreparedStatement insert =
                sql.connection.prepareStatement("INSERT INTO t (id) VALUES (?)", RETURN_GENERATED_KEYS);
        addAll(insert, 1, 2);
        insert.executeBatch();
        assertThat(rows(insert.getGeneratedKeys())).containsExactly("id=1", "id=2");
        addAll(insert, 3, 1, 4);
        assertFails("23505", "t_pkey", insert::executeBatch);
        assertThat(rows(insert.getGeneratedKeys())).containsExactly("id=3");
    }

    private static void addAll(PreparedStatement insert, int... ids) throws SQLException {
        for (int id : ids) {
            insert.setInt(1, id);
            insert.addBatch();
        }
    }

    @Test
    void insertThatIsRunAgainGivesItsKeysOnce() throws Exception {
        front.sql("?database=" + database).script("CREATE TABLE other (n INT)");
        statement.execute("INSERT INTO t (id) VALUES (1)", RETURN_GENERATED_KEYS);
        assertThat(rows(statement.getGeneratedKeys())).containsExactly("id=1");
    }

    @Test
    void otherStatementsGiveNoKeys() throws Exception {
        statement.execute("INSERT INTO t (id) VALUES (1)", RETURN_GENERATED_KEYS);
        for (String other : List.of(
                "UPDATE t SET id = 2", "DELETE FROM t", "CREATE TABLE log (n INT)", "INSERT INTO log VALUES (1)")) {
            statement.execute(other, RETURN_GENERATED_KEYS);
            assertThat(rows(statement.getGeneratedKeys())).isEmpty();
        }
        statement.execute("INSERT INTO t (id) VALUES (1)", Statement.NO_GENERATED_KEYS);
        assertThat(rows(statement.getGeneratedKeys())).isEmpty();
    }

    @Test
    void keyColumnThatIsNotThereStopsTheInsert() throws Exception {
        assertFails("42S22", "nope", () -> statement.execute("INSERT INTO t (id) VALUES (1)", new String[] {"nope"}));
        assertFails("07009", "3 columns", () -> statement.execute("INSERT INTO t (id) VALUES (1)", new int[] {4}));
        assertThat(sql.query("SELECT * FROM t")).isEmpty();
    }

    @Test
    void everyCatalogResultHasTheColumnsThatH2Gives() throws Exception {
        List<Method> listings = Stream.of(DatabaseMetaData.class.getMethods())
                .filter(method -> method.getReturnType() == ResultSet.class)
                .toList();
        assertThat(listings).hasSize(26);
        try (Connection h2 = Answers.h2()) {
            for (Method method : listings) {
                Object[] arguments = Stream.of(method.getParameterTypes())
                        .map(type -> type == String.class ? "absent" : Defaults.defaultValue(type))
                        .toArray();
                List<String> standard = labels((ResultSet) method.invoke(h2.getMetaData(), arguments));
                // H2 adds this column of its own to the client info properties.
                standard.remove("VALUE");
                assertThat(labels((ResultSet) method.invoke(sql.connection.getMetaData(), arguments)))
                        .as(method.getName())
                        .isEqualTo(standard);
            }
        }
    }

    @Test
    void bestRowIdentifierIsThePrimaryKey() throws Exception {
        DatabaseMetaData catalog = sql.connection.getMetaData();
        ResultSet best = catalog.getBestRowIdentifier(null, null, "t", DatabaseMetaData.bestRowSession, false);
        assertThat(rows(best)).singleElement().asString().contains("COLUMN_NAME=id", "TYPE_NAME=INTEGER");
    }
}
