package io.tallystick.sql.jdbc;

import io.tallystick.sql.value.Field;
import io.tallystick.sql.value.SqlFailure;
import io.tallystick.sql.value.Type;
import java.util.List;
import java.util.stream.Stream;

/** The columns that JDBC lays down for each result of {@link java.sql.DatabaseMetaData}, even one with no rows. */
final class CatalogColumns {
    private static final String OF_TABLE = "TABLE_CAT TABLE_SCHEM TABLE_NAME ";
    private static final String OF_TYPE = "TYPE_CAT TYPE_SCHEM TYPE_NAME ";
    private static final String OF_PROCEDURE = "PROCEDURE_CAT PROCEDURE_SCHEM PROCEDURE_NAME ";
    private static final String OF_FUNCTION = "FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME ";
    private static final String PARAMETER =
            "COLUMN_NAME #COLUMN_TYPE #DATA_TYPE TYPE_NAME #PRECISION #LENGTH #SCALE #RADIX #NULLABLE REMARKS ";
    private static final String PLACE = "#CHAR_OCTET_LENGTH #ORDINAL_POSITION IS_NULLABLE ";
    private static final String UNUSED = "#SQL_DATA_TYPE #SQL_DATETIME_SUB ";
    private static final String SCOPE = "SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE #SOURCE_DATA_TYPE ";
    private static final String PRIVILEGE = "GRANTOR GRANTEE PRIVILEGE IS_GRANTABLE";

    private CatalogColumns() {}

    static List<Field> of(String method) {
        return Stream.of(names(method).strip().split(" ", -1))
                .map(name -> new Field(
                        name.replaceFirst("[#?]", ""),
                        name.startsWith("#") ? Type.INTEGER : name.startsWith("?") ? Type.BOOLEAN : Type.TEXT,
                        true))
                .toList();
    }

    /** A name that starts with # is an integer's, and with ? a boolean's. */
    private static String names(String method) {
        return switch (method) {
            case "getCatalogs" -> "TABLE_CAT";
            case "getSchemas" -> "TABLE_SCHEM TABLE_CATALOG";
            case "getTableTypes" -> "TABLE_TYPE";
            case "getTables" -> OF_TABLE + "TABLE_TYPE REMARKS " + OF_TYPE + "SELF_REFERENCING_COL_NAME REF_GENERATION";
            case "getSuperTables" -> OF_TABLE + "SUPERTABLE_NAME";
            case "getColumns" ->
                OF_TABLE + "COLUMN_NAME #DATA_TYPE TYPE_NAME #COLUMN_SIZE #BUFFER_LENGTH #DECIMAL_DIGITS "
                        + "#NUM_PREC_RADIX #NULLABLE REMARKS COLUMN_DEF " + UNUSED + PLACE + SCOPE
                        + "IS_AUTOINCREMENT IS_GENERATEDCOLUMN";
            case "getPseudoColumns" ->
                OF_TABLE + "COLUMN_NAME #DATA_TYPE #COLUMN_SIZE #DECIMAL_DIGITS #NUM_PREC_RADIX COLUMN_USAGE REMARKS "
                        + "#CHAR_OCTET_LENGTH IS_NULLABLE";
            case "getBestRowIdentifier", "getVersionColumns" ->
                "#SCOPE COLUMN_NAME #DATA_TYPE TYPE_NAME #COLUMN_SIZE #BUFFER_LENGTH #DECIMAL_DIGITS #PSEUDO_COLUMN";
            case "getTablePrivileges" -> OF_TABLE + PRIVILEGE;
            case "getColumnPrivileges" -> OF_TABLE + "COLUMN_NAME " + PRIVILEGE;
            case "getPrimaryKeys" -> OF_TABLE + "COLUMN_NAME #KEY_SEQ PK_NAME";
            case "getImportedKeys", "getExportedKeys", "getCrossReference" ->
                "PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME "
                        + "FKCOLUMN_NAME #KEY_SEQ #UPDATE_RULE #DELETE_RULE FK_NAME PK_NAME #DEFERRABILITY";
            case "getIndexInfo" ->
                OF_TABLE + "?NON_UNIQUE INDEX_QUALIFIER INDEX_NAME #TYPE #ORDINAL_POSITION COLUMN_NAME ASC_OR_DESC "
                        + "#CARDINALITY #PAGES FILTER_CONDITION";
            case "getTypeInfo" ->
                "TYPE_NAME #DATA_TYPE #PRECISION LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS #NULLABLE "
                        + "?CASE_SENSITIVE #SEARCHABLE ?UNSIGNED_ATTRIBUTE ?FIXED_PREC_SCALE ?AUTO_INCREMENT "
                        + "LOCAL_TYPE_NAME #MINIMUM_SCALE #MAXIMUM_SCALE " + UNUSED + "#NUM_PREC_RADIX";
            case "getUDTs" -> OF_TYPE + "CLASS_NAME #DATA_TYPE REMARKS #BASE_TYPE";
            case "getSuperTypes" -> OF_TYPE + "SUPERTYPE_CAT SUPERTYPE_SCHEM SUPERTYPE_NAME";
            case "getAttributes" ->
                OF_TYPE + "ATTR_NAME #DATA_TYPE ATTR_TYPE_NAME #ATTR_SIZE #DECIMAL_DIGITS #NUM_PREC_RADIX #NULLABLE "
                        + "REMARKS ATTR_DEF " + UNUSED + PLACE + SCOPE;
            case "getProcedures" ->
                OF_PROCEDURE + "RESERVED1 RESERVED2 RESERVED3 REMARKS #PROCEDURE_TYPE SPECIFIC_NAME";
            case "getProcedureColumns" -> OF_PROCEDURE + PARAMETER + "COLUMN_DEF " + UNUSED + PLACE + "SPECIFIC_NAME";
            case "getFunctions" -> OF_FUNCTION + "REMARKS #FUNCTION_TYPE SPECIFIC_NAME";
            case "getFunctionColumns" -> OF_FUNCTION + PARAMETER + PLACE + "SPECIFIC_NAME";
            case "getClientInfoProperties" -> "NAME #MAX_LEN DEFAULT_VALUE DESCRIPTION";
            default -> throw SqlFailure.unsupported("DatabaseMetaData." + method);
        };
    }
}
