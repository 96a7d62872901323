package io.tallystick.sql.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlCase;

/** The operands of a call that must share a type: the results of a CASE, or a value and the items of an IN list. */
final class Siblings {
    private Siblings() {}

    static List<SqlNode> of(SqlCall call) {
        var siblings = new ArrayList<SqlNode>();
        if (call instanceof SqlCase choice) {
            choice.getThenOperands()
                    .forEach(result -> siblings.add(isNotNull(result) ? ((SqlCall) result).operand(0) : result));
            siblings.add(choice.getElseOperand());
        } else {
            for (SqlNode operand : call.getOperandList()) {
                if (operand instanceof SqlNodeList list) {
                    siblings.addAll(list);
                } else {
                    siblings.add(operand);
                }
            }
        }
        siblings.removeIf(Objects::isNull);
        return siblings;
    }

    static void replace(SqlCall call, UnaryOperator<SqlNode> replacement) {
        if (call instanceof SqlCase choice) {
            SqlNodeList results = choice.getThenOperands();
            for (int i = 0; i < results.size(); i++) {
                if (results.get(i) instanceof SqlCall marked && isNotNull(marked)) {
                    marked.setOperand(0, replacement.apply(marked.operand(0)));
                } else {
                    results.set(i, replacement.apply(results.get(i)));
                }
            }
        }
        // The last operand of a CASE is its ELSE.
        for (int i = call instanceof SqlCase ? call.operandCount() - 1 : 0; i < call.operandCount(); i++) {
            if (call.operand(i) instanceof SqlNodeList list) {
                list.replaceAll(replacement);
            } else {
                call.setOperand(i, replacement.apply(call.operand(i)));
            }
        }
    }

    /** Calcite rewrites a COALESCE as a CASE, with this cast on each result but the last. */
    private static boolean isNotNull(SqlNode result) {
        return result.getKind() == SqlKind.CAST_NOT_NULL;
    }
}
