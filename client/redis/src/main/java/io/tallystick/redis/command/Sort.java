package io.tallystick.redis.command;

import io.tallystick.redis.data.Database;
import io.tallystick.redis.data.ItemList;
import io.tallystick.redis.data.Members;
import io.tallystick.redis.data.Ranks;
import io.tallystick.redis.data.RecordKeys;
import io.tallystick.redis.data.Value;
import io.tallystick.redis.wire.Doubles;
import io.tallystick.redis.wire.ErrorReply;
import io.tallystick.redis.wire.Reply;
import io.tallystick.redis.wire.Request;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One SORT or SORT_RO. Its patterns name other keys, so it runs as a script does. */
final class Sort {
    /** They must all fit in one transaction, with the writes of STORE. */
    private static final int MAX_LOOKUPS = 5000;

    /** The pattern that stands for the element itself. */
    private static final String ELEMENT = "#";

    /** An element, with what it is ordered by. */
    private record Weighed(
            String element, double score, @Nullable String text) {}

    private final String key;
    private final List<String> gets = new ArrayList<>();
    private String by = ELEMENT;
    private boolean unsorted;
    private boolean alpha;
    private boolean descending;
    private long offset;
    private long count = Long.MAX_VALUE;
    private @Nullable String destination;

    static List<Command> all() {
        return List.of(command("sort", true), command("sort_ro", false));
    }

    private static Command command(String name, boolean writes) {
        return new Command(name, -2, writes, 1, 1, new Command.Scripted((client, request) -> {
            var sort = new Sort(request, writes);
            return db -> db.allOrNothing(() -> sort.run(db));
        }));
    }

    private Sort(Request request, boolean mayStore) {
        key = request.text(1);
        int at = 2;
        while (at < request.count()) {
            String option = request.keyword(at++);
            switch (option) {
                case "asc", "desc" -> descending = option.equals("desc");
                case "alpha" -> alpha = true;
                case "get" -> gets.add(request.text(at++));
                case "by" -> {
                    by = request.text(at++);
                    unsorted |= !by.contains("*");
                }
                case "limit" -> {
                    if (at + 2 > request.count()) {
                        throw ErrorReply.syntax();
                    }
                    offset = Math.max(0, request.integer(at++));
                    long most = request.integer(at++);
                    count = most < 0 ? Long.MAX_VALUE : most;
                }
                default -> {
                    if (!mayStore || !option.equals("store")) {
                        throw ErrorReply.syntax();
                    }
                    destination = request.text(at++);
                    RecordKeys.requireName(destination);
                }
            }
        }
        if (gets.isEmpty()) {
            gets.add(ELEMENT);
        }
    }

    private Reply run(Database db) {
        List<@Nullable String> results = lookUp(db, chosen(db), gets);
        if (destination == null) {
            var replies = new ArrayList<Reply>();
            results.forEach(result -> replies.add(Reply.bulk(result)));
            return Reply.array(replies);
        }
        var stored = new ArrayList<byte[]>();
        results.forEach(result -> stored.add(RecordKeys.bytes(Objects.requireNonNullElse(result, ""))));
        db.delete(destination);
        ItemList list = db.list(destination);
        list.push(stored, /* atEnd= */ true);
        list.save();
        return Reply.number(stored.size());
    }

    /** The elements that LIMIT leaves, in order. */
    private List<String> chosen(Database db) {
        Value value = db.get(key);
        if (value != null && value.kind() == Value.Kind.SET) {
            List<String> members = names(db.set(key).all());
            // A set has no order of its own.
            return limited(unsorted ? sorted(members, members, true) : sorted(db, members));
        }
        if (value != null && value.kind() == Value.Kind.SORTED_SET) {
            return chosen(
                    db,
                    db.sortedSet(key).size(),
                    ranks -> names(db.sortedSet(key).get(ranks)));
        }
        ItemList list = db.list(key);
        return chosen(
                db,
                list.size(),
                ranks -> list.get(ranks).stream().map(RecordKeys::text).toList());
    }

    private List<String> chosen(Database db, long size, Function<Ranks, List<String>> elements) {
        var all = new Ranks(0, size);
        if (!unsorted) {
            return limited(sorted(db, elements.apply(all)));
        }
        var chosen = new ArrayList<>(elements.apply(all.limit(offset, count, descending)));
        if (descending) {
            Collections.reverse(chosen);
        }
        return chosen;
    }

    private static List<String> names(List<Members.Scored> members) {
        return members.stream().map(Members.Scored::member).toList();
    }

    private List<String> limited(List<String> elements) {
        return elements.stream().skip(offset).limit(count).toList();
    }

    private List<String> sorted(Database db, List<String> elements) {
        return sorted(elements, lookUp(db, elements, List.of(by)), alpha);
    }

    private List<String> sorted(List<String> elements, List<? extends @Nullable String> weights, boolean asText) {
        var weighed = new ArrayList<Weighed>();
        for (int i = 0; i < elements.size(); i++) {
            String weight = weights.get(i);
            weighed.add(new Weighed(elements.get(i), asText ? 0 : score(weight), asText ? weight : null));
        }
        Comparator<Weighed> order = Comparator.comparingDouble(Weighed::score)
                .thenComparing(each -> each.text != null)
                .thenComparing(each -> Objects.requireNonNullElse(each.text, ""))
                .thenComparing(Weighed::element);
        weighed.sort(descending ? order.reversed() : order);
        return weighed.stream().map(Weighed::element).toList();
    }

    /** As C's {@code strtod} reads it, up to any NUL. Adding zero turns a negative zero into zero. */
    private static double score(@Nullable String weight) {
        String text = weight == null ? "" : weight.split("\0", 2)[0];
        return text.isEmpty()
                ? 0
                : Doubles.parse(text.stripLeading(), "ERR One or more scores can't be converted into double") + 0.0;
    }

    /** What each pattern gives for the first element, then for the second, and so on. */
    private static List<@Nullable String> lookUp(Database db, List<String> elements, List<String> patterns) {
        if ((long) elements.size() * (patterns.size() - (patterns.contains(ELEMENT) ? 1 : 0)) > MAX_LOOKUPS) {
            throw new ErrorReply("ERR BY or GET would look up more than " + MAX_LOOKUPS
                    + " values; sort fewer elements, or keep the weights in a sorted set");
        }
        // Reading the elements has counted one copy of them.
        long repeats = Math.max(0, Collections.frequency(patterns, ELEMENT) - 1);
        db.willCopy(repeats * elements.stream().mapToLong(String::length).sum());
        List<@Nullable String> found = new ArrayList<>();
        Database.together(
                elements, element -> Database.together(patterns, pattern -> found.add(lookUp(db, element, pattern))));
        return found;
    }

    /** The element replaces the first star, which gives a string's key, or {@code KEY->FIELD}. Anything else gives null. */
    private static @Nullable String lookUp(Database db, String element, String pattern) {
        int star = pattern.indexOf('*');
        if (star < 0) {
            return pattern.equals(ELEMENT) ? element : null;
        }
        int arrow = pattern.indexOf("->", star);
        String field = arrow < 0 ? "" : pattern.substring(arrow + "->".length());
        String name = pattern.substring(0, star)
                + element
                + pattern.substring(star + 1, field.isEmpty() ? pattern.length() : arrow);
        Value value = Math.max(name.length(), field.length()) > RecordKeys.NAME_BYTES ? null : db.get(name);
        if (value == null || !value.kind().type.equals(field.isEmpty() ? "string" : "hash")) {
            return null;
        }
        byte[] bytes = field.isEmpty() ? value.body() : db.hash(name).get(field);
        return bytes == null ? null : RecordKeys.text(bytes);
    }
}
