package io.tallystick.sql.plan;

import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.Type;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Decides what the text among a call's operands is read as, and casts it. */
final class TextOperands {
    /** A type that holds any string but, unlike TEXT, is trimmed when it is compared with a CHAR. */
    private static final Type LISTED_TEXT = new Type(Type.Kind.VARCHAR, Functions.MAX_TEXT_LENGTH, 0);

    private final SqlCall call;
    private final Function<SqlNode, RelDataType> typeOf;

    TextOperands(SqlCall call, Function<SqlNode, RelDataType> typeOf) {
        this.call = call;
        this.typeOf = typeOf;
    }

    /** A quoted integer is an integer, and a quoted date a date. Any other text may have a fraction, or a time of day. */
    static Type typeFor(SqlNode text, Type beside) {
        if (!(text instanceof SqlCharStringLiteral literal)) {
            return Types.forText(beside);
        }
        return beside.kind().bits() > 0
                ? Retyping.widened(beside, literal.getValueAs(String.class))
                : Types.widest(beside);
    }

    /** As in PostgreSQL, a quoted string that is compared with a DATE is a DATE, whatever time of day it has. */
    void inComparison() {
        List<SqlNode> siblings = Siblings.of(call);
        List<SqlNode> others = siblings.stream()
                .filter(sibling -> !(sibling instanceof SqlCharStringLiteral))
                .toList();
        if (others.size() < siblings.size()
                && !others.isEmpty()
                && others.stream().map(typeOf).allMatch(SqlTypeUtil::isDate)) {
            cast(SqlCharStringLiteral.class::isInstance, Type.DATE);
        }
    }

    /** As in PostgreSQL, the value that is sought in a list of strings decides alone whether trailing spaces count. */
    void inList() {
        inComparison();
        if (call.operand(1) instanceof SqlNodeList list
                && list.size() > 1
                && SqlTypeUtil.isCharacter(typeOf.apply(call.operand(0)))) {
            list.replaceAll(item -> item.getKind() == SqlKind.CAST && isFixedOrUnbounded(typeOf.apply(item))
                    ? Types.cast(item, LISTED_TEXT)
                    : item);
        }
    }

    private static boolean isFixedOrUnbounded(RelDataType type) {
        return Types.isChar(type)
                || (SqlTypeUtil.isCharacter(type) && Types.of(type).equals(Type.TEXT));
    }

    /** Mixed results are text, unless the text is a quoted value of the others' kind: COALESCE(n, '0') is a number. */
    void inAlternatives() {
        List<SqlNode> texts = Siblings.of(call).stream()
                .filter(sibling -> SqlTypeUtil.isCharacter(typeOf.apply(sibling)))
                .toList();
        List<RelDataType> others = Siblings.of(call).stream()
                .map(typeOf)
                .filter(type -> !SqlTypeUtil.isCharacter(type) && !SqlTypeUtil.isNull(type))
                .toList();
        boolean compared = call.getKind() == SqlKind.GREATEST || call.getKind() == SqlKind.LEAST;
        if (compared && others.isEmpty()) {
            // Trailing spaces count here, or two strings that differ would tie.
            cast(sibling -> Types.isChar(typeOf.apply(sibling)), Type.TEXT);
        }
        RelDataType common = texts.isEmpty() || others.isEmpty() ? null : Types.FACTORY.leastRestrictive(others);
        if (common == null || !SqlTypeUtil.isAtomic(common) || SqlTypeUtil.isInterval(common)) {
            return;
        }
        Type type = Types.of(common);

        if (compared || texts.stream().allMatch(text -> spells(text, type))) {
            Siblings.replace(
                    call, sibling -> texts.contains(sibling) ? Types.cast(sibling, typeFor(sibling, type)) : sibling);
        } else {
            cast(sibling -> others.contains(typeOf.apply(sibling)), Type.TEXT);
        }
    }

    private void cast(Predicate<SqlNode> which, Type type) {
        Siblings.replace(call, sibling -> which.test(sibling) ? Types.cast(sibling, type) : sibling);
    }

    private static boolean spells(SqlNode text, Type type) {
        if (!(text instanceof SqlCharStringLiteral literal)) {
            return false;
        }
        try {
            Types.widest(type).cast(literal.getValueAs(String.class));
            return true;
        } catch (SqlFailure e) {
            return false;
        }
    }
}
