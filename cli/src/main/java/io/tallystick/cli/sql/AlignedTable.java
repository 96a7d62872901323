package io.tallystick.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tallystick.cli.common.Text;
import io.tallystick.sql.value.Conversions;
import io.tallystick.sql.value.Cursor;
import io.tallystick.sql.value.Field;
import io.tallystick.sql.value.Row;
import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jline.utils.WCWidth;

/** Prints rows in columns, whose widths the first thousand rows decide. Control characters are escaped. */
final class AlignedTable {
    private static final int MEASURED_ROWS = 1000;
    private static final int WIDEST = 200;

    private AlignedTable() {}

    static void write(List<Field> fields, Cursor rows, Writer out) throws IOException {
        List<List<String>> first =
                rows.take(MEASURED_ROWS).stream().map(AlignedTable::texts).toList();
        List<String> names = texts(Row.of(fields.stream().map(Field::name).toArray()));
        int[] widths = names.stream().mapToInt(AlignedTable::width).toArray();
        for (List<String> row : first) {
            Arrays.setAll(widths, i -> Math.max(widths[i], width(row.get(i))));
        }
        Arrays.setAll(widths, i -> Math.min(WIDEST, widths[i]));
        line(names, fields, widths, out);
        out.write(IntStream.of(widths).mapToObj("-"::repeat).collect(joining("-+-")) + "\n");
        long count = first.size();
        for (List<String> row : first) {
            line(row, fields, widths, out);
        }
        for (Row row; (row = rows.next()) != null; count++) {
            line(texts(row), fields, widths, out);
        }
        out.write("(" + count + (count == 1 ? " row)\n" : " rows)\n"));
        out.flush();
    }

    private static List<String> texts(Row row) {
        return IntStream.range(0, row.width())
                .mapToObj(i -> Optional.ofNullable(row.get(i))
                        .map(value -> Text.escape(Conversions.toText(value).getBytes(UTF_8)))
                        .orElse("NULL"))
                .toList();
    }

    private static int width(String text) {
        return text.codePoints().map(c -> Math.max(0, WCWidth.wcwidth(c))).sum();
    }

    private static void line(List<String> texts, List<Field> fields, int[] widths, Writer out) throws IOException {
        for (int i = 0; i < texts.size(); i++) {
            String text = texts.get(i);
            String padding = " ".repeat(Math.max(0, widths[i] - width(text)));
            boolean last = i == texts.size() - 1;
            out.write(fields.get(i).type().kind().isNumber() ? padding + text : text + (last ? "" : padding));
            out.write(last ? "\n" : " | ");
        }
    }
}
