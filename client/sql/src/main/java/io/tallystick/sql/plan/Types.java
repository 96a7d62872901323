package io.tallystick.sql.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.Type;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.util.Optional;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystem;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.type.SqlTypeFactoryImpl;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Calcite's types, and ours. */
final class Types {
    /** Far more than a column has, so that Calcite never rounds a result, or one side of a comparison, to fit. */
    private static final int WORKING_DIGITS = 500;

    private static final int EXTRA_DECIMALS = 10;
    private static final int SUM_DIGITS = 20;

    private static final RelDataTypeSystem SYSTEM = new RelDataTypeSystemImpl() {
        @Override
        public int getMaxPrecision(SqlTypeName type) {
            return switch (type) {
                case DECIMAL -> WORKING_DIGITS;
                case TIMESTAMP -> Type.MICROSECONDS;
                case CHAR, VARCHAR, BINARY, VARBINARY -> 1 << 30;
                default -> super.getMaxPrecision(type);
            };
        }

        @Override
        public int getMaxScale(SqlTypeName type) {
            return type == SqlTypeName.DECIMAL ? WORKING_DIGITS : super.getMaxScale(type);
        }

        @Override
        public int getDefaultPrecision(SqlTypeName type) {
            return switch (type) {
                case DECIMAL -> Type.MOST_DIGITS;
                case TIMESTAMP -> Type.MICROSECONDS;
                default -> super.getDefaultPrecision(type);
            };
        }

        @Override
        public RoundingMode roundingMode() {
            return RoundingMode.HALF_UP;
        }

        @Override
        public boolean shouldConvertRaggedUnionTypesToVarying() {
            return true;
        }

        @Override
        public RelDataType deriveSumType(RelDataTypeFactory types, RelDataType of) {
            if (SqlTypeUtil.isDecimal(of) || of.getSqlTypeName() == SqlTypeName.BIGINT) {
                return decimal(types, of.getPrecision() + SUM_DIGITS, of.getScale(), of.isNullable());
            }
            return SqlTypeUtil.isIntType(of)
                    ? types.createTypeWithNullability(types.createSqlType(SqlTypeName.BIGINT), of.isNullable())
                    : of;
        }

        @Override
        public RelDataType deriveAvgAggType(RelDataTypeFactory types, RelDataType of) {
            return SqlTypeUtil.isExactNumeric(of)
                    ? decimal(
                            types, of.getPrecision() + EXTRA_DECIMALS, of.getScale() + EXTRA_DECIMALS, of.isNullable())
                    : of;
        }

        @Override
        public @Nullable RelDataType deriveDecimalDivideType(RelDataTypeFactory types, RelDataType a, RelDataType b) {
            if (super.deriveDecimalDivideType(types, a, b) == null) {
                return null;
            }
            int scale = Math.max(a.getScale(), b.getScale()) + EXTRA_DECIMALS;
            return decimal(types, a.getPrecision() - a.getScale() + b.getScale() + scale, scale, false);
        }
    };

    static final RelDataTypeFactory FACTORY = new SqlTypeFactoryImpl(SYSTEM) {
        @Override
        public Charset getDefaultCharset() {
            return UTF_8;
        }
    };

    private Types() {}

    private static RelDataType decimal(RelDataTypeFactory types, int digits, int scale, boolean nullable) {
        return types.createTypeWithNullability(
                types.createSqlType(
                        SqlTypeName.DECIMAL, Math.min(digits, WORKING_DIGITS), Math.min(scale, WORKING_DIGITS)),
                nullable);
    }

    /** A CHAR is shown as a VARCHAR, or Calcite would pad whatever is compared with it. */
    static RelDataType toCalcite(Type type, boolean nullable) {
        if (type.kind() == Type.Kind.DECIMAL) {
            return decimal(FACTORY, type.precision(), type.scale(), nullable);
        }
        SqlTypeName name = type.kind().isText()
                ? SqlTypeName.VARCHAR
                : SqlTypeName.valueOf(type.kind().name());
        return FACTORY.createTypeWithNullability(
                type.precision() == Type.UNBOUNDED
                        ? FACTORY.createSqlType(name)
                        : FACTORY.createSqlType(name, type.precision()),
                nullable);
    }

    static Type of(RexNode expression) {
        return of(expression.getType());
    }

    static Type of(RelDataType type) {
        SqlTypeName name = type.getSqlTypeName();
        if (SqlTypeUtil.isInterval(type)) {
            return Type.BIGINT;
        }
        return switch (name) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DATE, NULL -> Type.of(Type.Kind.valueOf(name.name()));
            case DECIMAL -> new Type(Type.Kind.DECIMAL, type.getPrecision(), type.getScale());
            case DOUBLE, FLOAT, REAL -> Type.DOUBLE;
            case CHAR, VARCHAR -> new Type(Type.Kind.VARCHAR, type.getPrecision(), 0);
            case BINARY, VARBINARY -> new Type(Type.Kind.VARBINARY, type.getPrecision(), 0);
            case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> new Type(Type.Kind.TIMESTAMP, type.getPrecision(), 0);
            default -> throw SqlFailure.unsupported("the type " + name);
        };
    }

    /** The type in which two values are compared, if it is not the one that each has. */
    static Optional<Type> common(Type a, Type b) {
        if (a.kind() == b.kind()
                || (a.kind().isExact() && b.kind().isExact())
                || a.kind() == Type.Kind.NULL
                || b.kind() == Type.Kind.NULL) {
            return Optional.empty();
        }
        if (a.kind() == Type.Kind.DOUBLE || b.kind() == Type.Kind.DOUBLE) {
            return Optional.of(Type.DOUBLE);
        }
        Type other = a.kind().isText() || b.kind().isNumber() ? b : a;
        return Optional.of(other.kind() == Type.Kind.DATE ? Type.TIMESTAMP : other);
    }

    /** Whether a cast keeps every value, and so their order. */
    static boolean widens(Type from, Type to) {
        if (from.kind().bits() > 0 && to.kind() != Type.Kind.DECIMAL) {
            return to.kind().bits() >= from.kind().bits()
                    || (to.kind() == Type.Kind.DOUBLE && from.kind() != Type.Kind.BIGINT);
        }
        if (to.kind() == Type.Kind.DECIMAL && from.kind().isExact()) {
            return to.scale() >= from.scale()
                    && to.precision() - to.scale() >= toCalcite(from, false).getPrecision() - from.scale();
        }
        return from.kind() == to.kind()
                ? to.precision() == Type.UNBOUNDED
                        || (from.precision() != Type.UNBOUNDED && to.precision() >= from.precision())
                : from.kind() == Type.Kind.DATE && to.kind() == Type.Kind.TIMESTAMP;
    }
}
