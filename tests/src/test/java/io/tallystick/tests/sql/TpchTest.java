package io.tallystick.tests.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tallystick.bench.sql.Sql;
import io.tallystick.bench.sql.Tpch;
import io.tallystick.tests.support.Front;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** All 22 queries at scale 0.01 give H2's answers. */
@Tag("long")
@Tag("parallel")
class TpchTest {
    @ParameterizedTest
    @EnumSource
    void answersAgree(Front.Secrecy secrecy, @TempDir Path directory) throws Exception {
        try (var front = new Front(directory, 2, secrecy);
                Connection h2 = Answers.h2()) {
            Sql ours = front.sql();
            var theirs = new Sql(h2);
            Tpch.load(ours, 0.01, table -> true);
            Tpch.load(theirs, 0.01, table -> true);
            // H2 has no hash join, and would take hours without these.
            theirs.script(
                    "CREATE INDEX a ON lineitem (l_partkey); CREATE INDEX b ON lineitem (l_suppkey); CREATE INDEX c ON orders (o_custkey); CREATE INDEX d ON partsupp (ps_suppkey); ANALYZE");
            for (int number = 1; number <= 22; number++) {
                List<String> answer = Answers.comparable(Tpch.query(ours, number));
                List<String> wanted = Answers.comparable(Tpch.query(theirs, number));
                assertThat(answer).as("Q%d", number).isNotEmpty().isEqualTo(wanted);
            }
        }
    }
}
