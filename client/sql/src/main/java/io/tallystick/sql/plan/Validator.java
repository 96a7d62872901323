package io.tallystick.sql.plan;

import io.tallystick.sql.value.Type;
import java.util.Set;
import java.util.function.Function;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.config.NullCollation;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDynamicParam;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidatorCatalogReader;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.jspecify.annotations.Nullable;

/** Calcite's check of a query, with our rules put in at the points where it resolves a name or a type. */
final class Validator extends SqlValidatorImpl {
    private static final Config SETTINGS = Config.DEFAULT
            .withConformance(Dialect.CONFORMANCE)
            .withIdentifierExpansion(true)
            .withTypeCoercionFactory(Coercion::new)
            .withDefaultNullCollation(NullCollation.LOW);

    /** Units so short that the number of them in a month overflows an INTEGER. */
    private static final Set<TimeUnit> BRIEF = Set.of(TimeUnit.MILLISECOND, TimeUnit.MICROSECOND, TimeUnit.NANOSECOND);

    private final Parameters parameters;

    Validator(SqlValidatorCatalogReader reader, Parameters parameters) {
        super(new Operators(), reader, Types.FACTORY, SETTINGS);
        this.parameters = parameters;
    }

    @Override
    protected @Nullable SqlNode performUnconditionalRewrites(@Nullable SqlNode node, boolean underFrom) {
        return super.performUnconditionalRewrites(
                node instanceof SqlCall call ? RowComparisons.spelledOut(call) : node, underFrom);
    }

    @Override
    protected void validateWhereClause(SqlSelect select) {
        new NameResolver(this, select).resolveWhere();
        super.validateWhereClause(select);
    }

    @Override
    protected void validateOrderList(SqlSelect select) {
        new NameResolver(this, select).resolveOrder();
        super.validateOrderList(select);
    }

    @Override
    public @Nullable RelDataType getValidatedNodeTypeIfKnown(SqlNode node) {
        RelDataType type = parameters.typeOf(node);
        return type != null ? type : super.getValidatedNodeTypeIfKnown(node);
    }

    @Override
    public RelDataType deriveType(SqlValidatorScope scope, SqlNode node) {
        RelDataType given = parameters.typeOf(node);
        if (given != null) {
            return given;
        }
        if (node instanceof SqlCharStringLiteral text) {
            setValidatedNodeType(node, Types.ofLiteral(text.getValueAs(String.class)));
        } else if (node instanceof SqlCall call && getValidatedNodeTypeIfKnown(call) == null) {
            prepare(scope, call);
        }
        RelDataType type = super.deriveType(scope, node);
        if (node instanceof SqlCall call
                && call.getKind() == SqlKind.TIMESTAMP_DIFF
                && BRIEF.contains(Converter.unit(call.operand(0)))) {
            type = Types.toCalcite(Type.BIGINT, type.isNullable());
            setValidatedNodeType(call, type);
        }
        return type;
    }

    @Override
    protected void inferUnknownTypes(RelDataType inferred, SqlValidatorScope scope, SqlNode node) {
        if (node instanceof SqlDynamicParam) {
            boolean unknown = inferred.equals(getUnknownType()) || SqlTypeUtil.isNull(inferred);
            parameters.suggest(node, unknown ? Type.TEXT : Types.of(inferred), unknown ? Retyping.ANY : null);
            return;
        }
        if (node instanceof SqlCall call) {
            prepare(scope, call);
        }
        super.inferUnknownTypes(inferred, scope, node);
    }

    private void prepare(SqlValidatorScope scope, SqlCall call) {
        Function<SqlNode, RelDataType> typeOf = operand -> deriveType(scope.getOperandScope(call), operand);
        parameters.suggest(call, typeOf);
        new Operands(call, typeOf).adjust();
    }
}
