package io.tallystick.node.pages;

import io.tallystick.pagestore.redis.RedisUrl;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a node keeps its pages.
 *
 * @param redis the URL, present only for {@link Kind#REDIS}
 */
public record StoreChoice(Kind kind, Optional<RedisUrl> redis) {
    public enum Kind {
        CHRONICLE,
        ROCKSDB,
        REDIS;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        public static Optional<Kind> labelled(String label) {
            return Stream.of(values())
                    .filter(kind -> kind.label().equals(label))
                    .findAny();
        }
    }

    public static final StoreChoice CHRONICLE = new StoreChoice(Kind.CHRONICLE, Optional.empty());
    public static final StoreChoice ROCKSDB = new StoreChoice(Kind.ROCKSDB, Optional.empty());

    public static StoreChoice parse(String text) {
        if (text.startsWith("redis://") || text.startsWith("rediss://")) {
            return new StoreChoice(Kind.REDIS, Optional.of(new RedisUrl(text)));
        }
        return switch (text) {
            case "chronicle" -> CHRONICLE;
            case "rocksdb" -> ROCKSDB;
            default ->
                throw new IllegalArgumentException("there is no store '" + text.replaceFirst(":.*", "")
                        + "'; use --store chronicle, rocksdb or redis://HOST:PORT");
        };
    }

    /** The text that {@link #parse} reads, including any password. */
    String reveal() {
        return redis.map(RedisUrl::reveal).orElseGet(this::toString);
    }

    @Override
    public String toString() {
        return redis.map(RedisUrl::toString).orElse(kind.label());
    }
}
