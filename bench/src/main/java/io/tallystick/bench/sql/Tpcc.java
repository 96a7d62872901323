package io.tallystick.bench.sql;

import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * TPC-C's five transactions in its mix, with no think times. It is not an audited TPC-C: a district has 300 customers and
 * orders, there are 10,000 items, and the address columns are one.
 */
public final class Tpcc {
    private static final int DISTRICTS = 10;
    private static final int CUSTOMERS = 300;
    private static final int ITEMS = 10_000;
    private static final int DELIVERED = CUSTOMERS * 7 / 10;
    private static final int NAMES = CUSTOMERS / 3;
    private static final int MAX_TRIES = 10_000;
    private static final String FILLER = "x".repeat(60);

    /** Each counts the rows that break one of the specification's consistency conditions: 1 to 10, and 12. */
    public static final List<String> CONDITIONS = List.of(
            "SELECT COUNT(*) FROM warehouse WHERE w_ytd <> (SELECT SUM(d_ytd) FROM district WHERE d_w = w_id)",
            "SELECT COUNT(*) FROM district WHERE d_next - 1 <> (SELECT MAX(o_id) FROM orders WHERE o_w = d_w AND o_d = d_id) OR d_next - 1 <> (SELECT MAX(no_o) FROM new_order WHERE no_w = d_w AND no_d = d_id)",
            "SELECT COUNT(*) FROM (SELECT 1 FROM new_order GROUP BY no_w, no_d HAVING MAX(no_o) - MIN(no_o) + 1 <> COUNT(*)) x",
            "SELECT COUNT(*) FROM (SELECT o_w, o_d, SUM(o_lines) n FROM orders GROUP BY o_w, o_d) x WHERE n <> (SELECT COUNT(*) FROM order_line WHERE ol_w = o_w AND ol_d = o_d)",
            "SELECT COUNT(*) FROM orders LEFT JOIN new_order ON no_w = o_w AND no_d = o_d AND no_o = o_id WHERE (o_carrier IS NULL) <> (no_o IS NOT NULL)",
            "SELECT COUNT(*) FROM orders LEFT JOIN (SELECT ol_w, ol_d, ol_o, COUNT(*) n FROM order_line GROUP BY ol_w, ol_d, ol_o) x ON ol_w = o_w AND ol_d = o_d AND ol_o = o_id WHERE n IS DISTINCT FROM o_lines",
            "SELECT COUNT(*) FROM order_line JOIN orders ON ol_w = o_w AND ol_d = o_d AND ol_o = o_id WHERE (ol_delivered IS NULL) <> (o_carrier IS NULL)",
            "SELECT COUNT(*) FROM warehouse WHERE w_ytd <> (SELECT SUM(h_amount) FROM history WHERE h_w = w_id)",
            "SELECT COUNT(*) FROM district WHERE d_ytd <> (SELECT SUM(h_amount) FROM history WHERE h_w = d_w AND h_d = d_id)",
            "SELECT COUNT(*) FROM customer WHERE c_ytd <> (SELECT SUM(h_amount) FROM history WHERE h_c_w = c_w AND h_c_d = c_d AND h_c = c_id)",
            "SELECT COUNT(*) FROM customer LEFT JOIN (SELECT o_w, o_d, o_c, SUM(ol_amount) owed FROM order_line JOIN orders ON ol_w = o_w AND ol_d = o_d AND ol_o = o_id"
                    + " WHERE ol_delivered IS NOT NULL GROUP BY o_w, o_d, o_c) x ON o_w = c_w AND o_d = c_d AND o_c = c_id WHERE c_balance + c_ytd <> COALESCE(owed, 0)");

    private final Sql sql;
    private final int warehouses;
    private final int home;
    private final Random random;

    /** One terminal. */
    public Tpcc(Connection connection, int warehouses, int terminal) throws SQLException {
        connection.setAutoCommit(false);
        this.sql = new Sql(connection);
        this.warehouses = warehouses;
        this.home = 1 + terminal % warehouses;
        this.random = new Random(terminal);
    }

    public static void load(Sql sql, int warehouses) throws SQLException {
        sql.script("""
                CREATE TABLE warehouse (w_id INT PRIMARY KEY, w_tax DECIMAL(4, 4), w_ytd DECIMAL(12, 2), w_address VARCHAR(80));
                CREATE TABLE district (d_w INT, d_id INT, d_tax DECIMAL(4, 4), d_ytd DECIMAL(12, 2), d_next INT, d_address VARCHAR(80), PRIMARY KEY (d_w, d_id));
                CREATE TABLE customer (c_w INT, c_d INT, c_id INT, c_last VARCHAR(16), c_discount DECIMAL(4, 4), c_balance DECIMAL(12, 2),
                    c_ytd DECIMAL(12, 2), c_payments INT, c_deliveries INT, c_data VARCHAR(500), PRIMARY KEY (c_w, c_d, c_id));
                CREATE INDEX by_name ON customer (c_w, c_d, c_last);
                CREATE TABLE history (h_c_w INT, h_c_d INT, h_c INT, h_w INT, h_d INT, h_amount DECIMAL(6, 2), h_date TIMESTAMP DEFAULT CURRENT_TIMESTAMP);
                CREATE TABLE orders (o_w INT, o_d INT, o_id INT, o_c INT, o_lines INT, o_carrier INT, o_date TIMESTAMP DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY (o_w, o_d, o_id));
                CREATE INDEX by_customer ON orders (o_w, o_d, o_c);
                CREATE TABLE new_order (no_w INT, no_d INT, no_o INT, PRIMARY KEY (no_w, no_d, no_o));
                CREATE TABLE order_line (ol_w INT, ol_d INT, ol_o INT, ol_number INT, ol_item INT, ol_supplier INT, ol_quantity INT,
                    ol_amount DECIMAL(6, 2), ol_delivered TIMESTAMP, PRIMARY KEY (ol_w, ol_d, ol_o, ol_number));
                CREATE TABLE item (i_id INT PRIMARY KEY, i_price DECIMAL(5, 2), i_data VARCHAR(80));
                CREATE TABLE stock (s_w INT, s_item INT, s_quantity INT, s_ytd INT, s_orders INT, s_data VARCHAR(300), PRIMARY KEY (s_w, s_item))""");
        sql.batch("INSERT INTO item VALUES (?, ?, ?)", rows(ITEMS, i -> List.of(i, 1 + i % 99, FILLER)));
        for (int number = 1; number <= warehouses; number++) {
            int w = number;
            sql.update("INSERT INTO warehouse VALUES (?, 0.1, ?, ?)", w, 10 * CUSTOMERS * DISTRICTS, FILLER);
            sql.batch(
                    "INSERT INTO stock VALUES (?, ?, ?, 0, 0, ?)",
                    rows(ITEMS, i -> List.of(w, i, 10 + i % 91, FILLER.repeat(4))));
            for (int d = 1; d <= DISTRICTS; d++) {
                loadDistrict(sql, w, d);
            }
        }
    }

    private static void loadDistrict(Sql sql, int w, int d) throws SQLException {
        sql.update("INSERT INTO district VALUES (?, ?, 0.05, ?, ?, ?)", w, d, 10 * CUSTOMERS, CUSTOMERS + 1, FILLER);
        sql.batch(
                "INSERT INTO customer VALUES (?, ?, ?, ?, 0.2, -10, 10, 1, 0, ?)",
                rows(CUSTOMERS, c -> List.of(w, d, c, "name" + c % NAMES, FILLER.repeat(6))));
        sql.batch(
                "INSERT INTO history VALUES (?, ?, ?, ?, ?, 10, DEFAULT)",
                rows(CUSTOMERS, c -> List.of(w, d, c, w, d)));
        sql.batch(
                "INSERT INTO orders VALUES (?, ?, ?, ?, 5, NULLIF(CAST(? AS INT), 0), DEFAULT)",
                rows(CUSTOMERS, o -> List.of(w, d, o, o, o <= DELIVERED ? 1 : 0)));
        sql.batch(
                "INSERT INTO new_order VALUES (?, ?, ?)",
                rows(CUSTOMERS - DELIVERED, o -> List.of(w, d, DELIVERED + o)));
        for (boolean delivered : List.of(true, false)) {
            int before = delivered ? 0 : DELIVERED;
            int orders = delivered ? DELIVERED : CUSTOMERS - DELIVERED;
            String amountAndDate = delivered ? "0, CURRENT_TIMESTAMP" : "12.5, NULL";
            sql.batch(
                    "INSERT INTO order_line VALUES (?, ?, ?, ?, ?, ?, 5, " + amountAndDate + ")",
                    rows(5 * orders, n -> List.of(w, d, before + (n + 4) / 5, 1 + n % 5, 1 + n * 37 % ITEMS, w)));
        }
    }

    private static Stream<List<Object>> rows(int count, IntFunction<List<Object>> row) {
        return IntStream.rangeClosed(1, count).mapToObj(row);
    }

    /** Runs one transaction, again while it conflicts, and returns its name. It throws a conflict that never ends. */
    public String next() throws SQLException {
        int roll = random.nextInt(100);
        long seed = random.nextLong();
        for (int tries = 1; ; tries++) {
            try {
                var choices = new Random(seed);
                int d = 1 + choices.nextInt(DISTRICTS);
                String name = roll < 45
                        ? newOrder(choices, d)
                        : roll < 88
                                ? payment(choices, d)
                                : roll < 92
                                        ? orderStatus(choices, d)
                                        : roll < 96 ? delivery(choices) : stockLevel(choices, d);
                sql.connection.commit();
                return name;
            } catch (SQLException e) {
                sql.connection.rollback();
                if (!Objects.equals(e.getSQLState(), "40001") || tries == MAX_TRIES) {
                    throw e;
                }
            }
        }
    }

    private static int skewed(Random choices, int mask, int count) {
        return 1 + (choices.nextInt(mask + 1) | choices.nextInt(count)) % count;
    }

    private String newOrder(Random choices, int d) throws SQLException {
        String readRates =
                "SELECT c_discount, c_last, w_tax FROM customer, warehouse WHERE w_id = ? AND c_w = w_id AND c_d = ? AND c_id = ?";
        sql.query(readRates, home, d, skewed(choices, 127, CUSTOMERS));
        Object order = sql.value("SELECT d_next, d_tax FROM district WHERE d_w = ? AND d_id = ?", home, d);
        int lines = 5 + choices.nextInt(11);
        boolean mistyped = choices.nextInt(100) == 0;
        sql.update("UPDATE district SET d_next = d_next + 1 WHERE d_w = ? AND d_id = ?", home, d);
        String addOrder = "INSERT INTO orders (o_w, o_d, o_id, o_c, o_lines) VALUES (?, ?, ?, ?, ?)";
        sql.update(addOrder, home, d, order, skewed(choices, 127, CUSTOMERS), lines);
        sql.update("INSERT INTO new_order VALUES (?, ?, ?)", home, d, order);
        for (int line = 1; line <= lines; line++) {
            int item = mistyped && line == lines ? 0 : skewed(choices, 1023, ITEMS);
            int supplier = choices.nextInt(100) == 0 ? 1 + choices.nextInt(warehouses) : home;
            int quantity = 1 + choices.nextInt(10);
            List<List<Object>> found = sql.query("SELECT i_price * ?, i_data FROM item WHERE i_id = ?", quantity, item);
            if (found.isEmpty()) {
                sql.connection.rollback();
                return "rolled back";
            }
            String readStock = "SELECT s_quantity, s_data FROM stock WHERE s_w = ? AND s_item = ?";
            int left = (Integer) sql.value(readStock, supplier, item) - quantity;
            String takeStock =
                    "UPDATE stock SET s_quantity = ?, s_ytd = s_ytd + ?, s_orders = s_orders + 1 WHERE s_w = ? AND s_item = ?";
            sql.update(takeStock, left < 10 ? left + 91 : left, quantity, supplier, item);
            Object amount = found.get(0).get(0);
            String addLine = "INSERT INTO order_line VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL)";
            sql.update(addLine, home, d, order, line, item, supplier, quantity, amount);
        }
        return "new order";
    }

    private Object customer(Random choices, int w, int d) throws SQLException {
        if (choices.nextInt(100) < 40) {
            return skewed(choices, 127, CUSTOMERS);
        }
        String byName = "SELECT c_id FROM customer WHERE c_w = ? AND c_d = ? AND c_last = ? ORDER BY c_id";
        List<List<Object>> named = sql.query(byName, w, d, "name" + choices.nextInt(NAMES));
        return named.get(named.size() / 2).get(0);
    }

    private String payment(Random choices, int d) throws SQLException {
        BigDecimal amount = BigDecimal.valueOf(100L + choices.nextInt(499_900), 2);
        int w = choices.nextInt(100) < 15 ? 1 + choices.nextInt(warehouses) : home;
        Object customer = customer(choices, w, d);
        sql.update("UPDATE warehouse SET w_ytd = w_ytd + ? WHERE w_id = ?", amount, home);
        sql.update("UPDATE district SET d_ytd = d_ytd + ? WHERE d_w = ? AND d_id = ?", amount, home, d);
        String pay =
                "UPDATE customer SET c_balance = c_balance - ?, c_ytd = c_ytd + ?, c_payments = c_payments + 1 WHERE c_w = ? AND c_d = ? AND c_id = ?";
        sql.update(pay, amount, amount, w, d, customer);
        sql.update("INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, DEFAULT)", w, d, customer, home, d, amount);
        return "payment";
    }

    private String orderStatus(Random choices, int d) throws SQLException {
        Object customer = customer(choices, home, d);
        sql.query("SELECT c_balance, c_last FROM customer WHERE c_w = ? AND c_d = ? AND c_id = ?", home, d, customer);
        String lastOrder =
                "SELECT o_id, o_carrier FROM orders WHERE o_w = ? AND o_d = ? AND o_c = ? ORDER BY o_id DESC LIMIT 1";
        Object order = sql.value(lastOrder, home, d, customer);
        sql.query("SELECT * FROM order_line WHERE ol_w = ? AND ol_d = ? AND ol_o = ?", home, d, order);
        return "order status";
    }

    private String delivery(Random choices) throws SQLException {
        for (int d = 1; d <= DISTRICTS; d++) {
            for (List<Object> oldest : sql.query(
                    "SELECT no_o FROM new_order WHERE no_w = ? AND no_d = ? ORDER BY no_o LIMIT 1", home, d)) {
                Object order = oldest.get(0);
                sql.update("DELETE FROM new_order WHERE no_w = ? AND no_d = ? AND no_o = ?", home, d, order);
                Object customer =
                        sql.value("SELECT o_c FROM orders WHERE o_w = ? AND o_d = ? AND o_id = ?", home, d, order);
                String setCarrier = "UPDATE orders SET o_carrier = ? WHERE o_w = ? AND o_d = ? AND o_id = ?";
                sql.update(setCarrier, 1 + choices.nextInt(10), home, d, order);
                String markDelivered =
                        "UPDATE order_line SET ol_delivered = CURRENT_TIMESTAMP WHERE ol_w = ? AND ol_d = ? AND ol_o = ?";
                sql.update(markDelivered, home, d, order);
                String sumLines = "SELECT SUM(ol_amount) FROM order_line WHERE ol_w = ? AND ol_d = ? AND ol_o = ?";
                Object owed = sql.value(sumLines, home, d, order);
                String charge =
                        "UPDATE customer SET c_balance = c_balance + ?, c_deliveries = c_deliveries + 1 WHERE c_w = ? AND c_d = ? AND c_id = ?";
                sql.update(charge, owed, home, d, customer);
            }
        }
        return "delivery";
    }

    private String stockLevel(Random choices, int d) throws SQLException {
        int next = (Integer) sql.value("SELECT d_next FROM district WHERE d_w = ? AND d_id = ?", home, d);
        String countLowStock =
                "SELECT COUNT(DISTINCT s_item) FROM order_line, stock WHERE ol_w = ? AND ol_d = ? AND ol_o >= ? AND ol_o < ? AND s_w = ol_w AND s_item = ol_item AND s_quantity < ?";
        sql.query(countLowStock, home, d, next - 20, next, 10 + choices.nextInt(11));
        return "stock level";
    }
}
