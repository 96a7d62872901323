package io.tallystick.tests.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.bench.sql.Sql;
import io.tallystick.node.home.Home;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.OptionalLong;
import java.util.Random;

/** Tellers that transfer between the rows of a table, and count their transfers in the same transactions. */
final class SqlTraffic {
    private static final int ACCOUNTS = 200;

    private final Sql auditor;

    SqlTraffic(Workers workers, Home home) throws SQLException {
        String url = "jdbc:tally:" + home.root();
        auditor = new Sql(workers.own(DriverManager.getConnection(url)));
        auditor.update("create table accounts (id int primary key, balance bigint not null)");
        auditor.update("create table tellers (id int primary key, transfers bigint not null)");
        for (int id = 0; id < ACCOUNTS; id++) {
            auditor.update("insert into accounts values (?, 100)", id);
        }
        for (int id = 0; id < 2; id++) {
            auditor.update("insert into tellers values (?, 0)", id);
            workers.count("SQL transfers", 100, transfers(workers.own(DriverManager.getConnection(url)), id));
        }
    }

    private static Workers.Increment transfers(Connection connection, int teller) throws SQLException {
        connection.setAutoCommit(false);
        var sql = new Sql(connection);
        var random = new Random(teller);
        return () -> {
            try {
                sql.update("update accounts set balance = balance - 7 where id = ?", random.nextInt(ACCOUNTS));
                sql.update("update accounts set balance = balance + 7 where id = ?", random.nextInt(ACCOUNTS));
                sql.update("update tellers set transfers = transfers + 1 where id = ?", teller);
                long count = (Long) sql.value("select transfers from tellers where id = ?", teller);
                connection.commit();
                return OptionalLong.of(count);
            } catch (SQLException e) {
                assertThat(e.getSQLState()).as(e.getMessage()).matches("(08|40).*");
                connection.rollback();
                return OptionalLong.empty();
            }
        };
    }

    void audit() throws SQLException {
        assertThat(((Number) auditor.value("select sum(balance) from accounts")).longValue())
                .isEqualTo(100L * ACCOUNTS);
    }
}
