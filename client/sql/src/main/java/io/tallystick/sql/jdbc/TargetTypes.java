package io.tallystick.sql.jdbc;

import io.tallystick.sql.value.Conversions;
import io.tallystick.sql.value.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.SQLType;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import org.apache.calcite.avatica.util.ByteString;
import org.jspecify.annotations.Nullable;

/** Converts a parameter to the SQL type that {@code setObject} names. Its width is left to the column to check. */
final class TargetTypes {
    private TargetTypes() {}

    /** {@code target} is a {@link SQLType} or one of {@link Types}. A type that the engine lacks is ignored. */
    static Object convert(Object given, @Nullable Object target, @Nullable Integer scaleOrLength) {
        Object value = JavaValues.fromJava(given, scaleOrLength);
        Object named = target instanceof SQLType type ? type.getVendorTypeNumber() : target;
        return switch (named instanceof Integer code ? code : Types.OTHER) {
            case Types.BIT, Types.BOOLEAN -> Conversions.toBoolean(value);
            case Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT -> Type.BIGINT.cast(value);
            case Types.DECIMAL, Types.NUMERIC -> scaled(Conversions.toDecimal(value), scaleOrLength);
            case Types.REAL, Types.FLOAT, Types.DOUBLE -> Conversions.toDouble(value);
            case Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR, Types.CLOB -> text(given, value);
            case Types.NCHAR, Types.NVARCHAR, Types.LONGNVARCHAR, Types.NCLOB -> text(given, value);
            case Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB ->
                value instanceof String ? value : Conversions.toBytes(value);
            case Types.DATE -> Type.DATE.cast(value);
            case Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE -> Type.TIMESTAMP.cast(value);
            default -> value;
        };
    }

    private static Object text(Object given, Object value) {
        if (given instanceof Instant || given instanceof OffsetDateTime || given instanceof ZonedDateTime) {
            return given.toString();
        }
        // Bytes would turn into their hexadecimal digits, and a column of bytes would then store those.
        return value instanceof ByteString ? value : Conversions.toText(value);
    }

    private static BigDecimal scaled(BigDecimal value, @Nullable Integer scale) {
        return scale == null || scale < 0
                ? value
                : value.setScale(Math.min(scale, Math.max(value.scale(), Type.MAX_DIGITS)), RoundingMode.HALF_UP);
    }
}
