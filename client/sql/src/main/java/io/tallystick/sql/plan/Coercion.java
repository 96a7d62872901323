package io.tallystick.sql.plan;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.type.SqlTypeMappingRule;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.sql.validate.implicit.TypeCoercionImpl;
import org.jspecify.annotations.Nullable;

/** The casts that Calcite adds to a comparison. Its own would round text to fit the other side. */
final class Coercion extends TypeCoercionImpl {
    Coercion(RelDataTypeFactory types, SqlValidator validator) {
        super(types, validator);
    }

    @Override
    public @Nullable RelDataType commonTypeForBinaryComparison(@Nullable RelDataType a, @Nullable RelDataType b) {
        if (a == null || b == null || SqlTypeUtil.isCharacter(a) == SqlTypeUtil.isCharacter(b)) {
            return super.commonTypeForBinaryComparison(a, b);
        }
        RelDataType other = SqlTypeUtil.isCharacter(a) ? b : a;
        return SqlTypeUtil.isNumeric(other) || SqlTypeUtil.isDatetime(other) || SqlTypeUtil.isBinary(other)
                ? Types.toCalcite(Types.forText(Types.of(other)), a.isNullable() || b.isNullable())
                : super.commonTypeForBinaryComparison(a, b);
    }

    /** Adds no cast: {@link #commonTypeForBinaryComparison} handles this case, and keeps fractions of a second. */
    @Override
    protected boolean dateTimeStringEquality(SqlCallBinding binding, RelDataType left, RelDataType right) {
        return false;
    }

    /** Text needs no cast to other text, which would hide that it is a CHAR. */
    @Override
    protected boolean needToCast(SqlValidatorScope scope, SqlNode node, RelDataType to, SqlTypeMappingRule rule) {
        RelDataType from = validator.deriveType(scope, node);
        // Calcite asks for this cast itself, and then denies that it exists if the JVM has assertions on.
        if (SqlTypeUtil.isBoolean(from) && SqlTypeUtil.isNumeric(to)) {
            return true;
        }
        return !(SqlTypeUtil.isCharacter(to) && SqlTypeUtil.isCharacter(from))
                && super.needToCast(scope, node, to, rule);
    }
}
