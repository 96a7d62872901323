package io.tallystick.sql.plan;

import io.tallystick.sql.value.Type;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexDynamicParam;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * A CHAR is stored without trailing spaces, so text that is compared with one is trimmed too. As in PostgreSQL,
 * a TEXT and the result of a function are not trimmed.
 */
final class Padding {
    static final String UNPADDED = "UNPADDED";

    private static final SqlOperator OPERATOR = new SqlSpecialOperator(UNPADDED, SqlKind.OTHER_FUNCTION);
    private static final RexBuilder BUILDER = new RexBuilder(Types.FACTORY);
    private static final Set<SqlKind> PASSING_ON =
            Set.of(SqlKind.CAST, SqlKind.CASE, SqlKind.COALESCE, SqlKind.SCALAR_QUERY);

    private Padding() {}

    /** The value, trimmed if its comparison with {@code other} requires that. */
    static RexNode beside(RexNode value, RexNode other) {
        boolean loses = Types.isChar(other.getType())
                && !isComputed(other)
                && SqlTypeUtil.isCharacter(value.getType())
                && !Types.isChar(value.getType())
                && !isComputed(value)
                && (value instanceof RexDynamicParam || !Types.of(value).equals(Type.TEXT));
        return loses ? BUILDER.makeCall(value.getType(), OPERATOR, List.of(value)) : value;
    }

    private static boolean isComputed(RexNode text) {
        return text instanceof RexCall && !text.isA(PASSING_ON);
    }
}
