package io.tallystick.sql.files;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A later line that looks more like the header than the chosen one, as when a summary stands above the table.
 *
 * @param between the lines between the two that are not blank
 */
record AlternativeHeader(Line taken, List<Line> between, Header header) {
    static Optional<AlternativeHeader> of(Header taken) {
        List<Line> below = taken.below();
        return IntStream.range(0, below.size())
                .mapToObj(i -> new AlternativeHeader(taken.line(), below.subList(0, i), Header.at(below, i)))
                .filter(AlternativeHeader::headsTheRest)
                .findFirst();
    }

    /** Refuses the file if the lines above form their own table. Otherwise warns, as the line may be units or data. */
    void report(Consumer<String> notes) {
        long number = header.line().number();
        String remedy = "give --header-line " + number + " to skip what is above it";
        if (followsGap() || header.line().width() != taken.width() || followsValues()) {
            throw header.line()
                    .badInput("it looks like a header, as line " + taken.number() + " does; " + remedy
                            + ", or --header-line " + taken.number() + " to import it as a row");
        }
        notes.accept("line " + number + " looks like a header, and is imported as a row; if it is one, " + remedy);
    }

    /** A row of words among uniform rows is only a bad row, so the rows above must differ from those below. */
    private boolean headsTheRest() {
        if (!header.hasOnlyWords()) {
            return false;
        }
        List<Integer> named = header.namedColumns();
        boolean dated = named.stream().anyMatch(i -> FieldKind.common(header.below(), i) == FieldKind.DATE);
        return (named.size() > 1 || dated || followsGap())
                && named.stream().anyMatch(i -> FieldKind.common(between, i) != FieldKind.common(header.below(), i));
    }

    private boolean followsGap() {
        Line previous = between.isEmpty() ? taken : between.get(between.size() - 1);
        return header.line().number() > previous.lastNumber() + 1;
    }

    /** Whether the lines above hold values, and some column has another kind there than it has below. */
    private boolean followsValues() {
        List<Line> above = between.isEmpty() ? List.of(taken) : between;
        List<FieldKind> kinds = IntStream.range(0, taken.width())
                .mapToObj(i -> FieldKind.common(above, i))
                .toList();
        return kinds.stream().anyMatch(FieldKind::isValue)
                && IntStream.range(0, kinds.size())
                        .anyMatch(i -> kinds.get(i) != FieldKind.NOTHING
                                && kinds.get(i) != FieldKind.common(header.below(), i));
    }
}
