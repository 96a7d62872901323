package io.tallystick.tests.sql.postgres;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A statement, or a part of one.
 *
 * @param meaning what PostgreSQL must be asked to get our answer, given the {@code differences}
 */
record Fragment(String sql, String meaning, List<Object> parameters, Set<Difference> differences) {
    /** Puts a fragment, an operand or plain text in place of each {@code %s}. */
    static Fragment of(String template, Object... parts) {
        List<Fragment> fragments = Stream.of(parts)
                .map(part -> part instanceof Operand operand ? operand.fragment() : part)
                .map(part -> part instanceof Fragment fragment ? fragment : text(part.toString()))
                .toList();
        var parameters = new ArrayList<Object>();
        var differences = EnumSet.noneOf(Difference.class);
        for (Fragment fragment : fragments) {
            parameters.addAll(fragment.parameters);
            differences.addAll(fragment.differences);
        }
        return new Fragment(
                template.formatted(fragments.stream().map(Fragment::sql).toArray()),
                template.formatted(fragments.stream().map(Fragment::meaning).toArray()),
                parameters,
                differences);
    }

    static Fragment text(String sql) {
        return new Fragment(sql, sql, List.of(), Set.of());
    }

    static Fragment parameter(Object value) {
        return new Fragment("?", "?", List.of(value), Set.of());
    }

    /** The same SQL, with its meaning wrapped in the template to account for the difference. */
    Fragment meaning(Difference difference, String template) {
        var all = EnumSet.of(difference);
        all.addAll(differences);
        return new Fragment(sql, template.formatted(meaning), parameters, all);
    }
}
