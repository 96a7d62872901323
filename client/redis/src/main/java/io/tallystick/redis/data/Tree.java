package io.tallystick.redis.data;

import io.tallystick.redis.data.Node.Link;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sequence of items, as a B+ tree whose branches count the items below them. Reaching a rank, or an item of a sorted
 * tree, takes one request for each level below the root. A range goes from one rank up to, but not including, another.
 */
final class Tree {
    /** What an item that is read counts besides its bytes, so that millions of tiny ones cannot exhaust the heap. */
    private static final int ITEM_BYTES = 16;

    private static final int UNSPLIT_ITEMS = 8192;

    /** The part of a range that lies in one child, in that child's ranks. */
    private record Span(Link link, long from, long to) {}

    private final Forest forest;
    private final boolean sorted;
    private Node root;

    Tree(Forest forest, boolean sorted, Node root) {
        this.forest = forest;
        this.sorted = sorted;
        this.root = root;
    }

    long size() {
        return root.count();
    }

    /** How many items of a sorted tree are below this one, as unsigned bytes. */
    long rank(byte[] item) {
        long rank = 0;
        Node node = root;
        while (!node.isLeaf()) {
            int at = node.childFor(item);
            rank += node.countBefore(at);
            node = forest.open(node, node.links.get(at));
        }
        return rank + node.itemsBelow(item);
    }

    /** The first item of a sorted tree that starts with these bytes. */
    byte @Nullable [] find(byte[] start) {
        long rank = rank(start);
        if (rank == size()) {
            return null;
        }
        byte[] item = get(rank);
        return Arrays.equals(item, 0, Math.min(item.length, start.length), start, 0, start.length) ? item : null;
    }

    byte[] get(long rank) {
        return slice(rank, rank + 1).get(0);
    }

    List<byte[]> slice(long from, long to) {
        var items = new ArrayList<byte[]>();
        if (from < to) {
            forest.records.copied((to - from) * ITEM_BYTES);
            collect(root, from, to, items);
        }
        return items;
    }

    private void collect(Node node, long from, long to, List<byte[]> items) {
        if (node.isLeaf()) {
            items.addAll(node.items.subList((int) from, (int) to));
        } else {
            Database.together(
                    spans(node, from, to), span -> collect(forest.open(node, span.link), span.from, span.to, items));
        }
    }

    private static List<Span> spans(Node branch, long from, long to) {
        var spans = new ArrayList<Span>();
        long start = 0;
        for (Link link : branch.links) {
            if (start < to && from < start + link.count) {
                spans.add(new Span(link, Math.max(from - start, 0), Math.min(to - start, link.count)));
            }
            start += link.count;
        }
        return spans;
    }

    /** Adds an item that a sorted tree does not have. */
    void add(byte[] item) {
        // Adding to a leaf takes time in proportion to its size, so a command with very many items cannot split only at
        // its end.
        if (add(root, item) > UNSPLIT_ITEMS) {
            balance();
        }
    }

    /** Returns the size of the leaf that took the item. */
    private int add(Node node, byte[] item) {
        node.changed = true;
        if (node.isLeaf()) {
            node.items.add(node.itemsBelow(item), item);
            return node.items.size();
        }
        Link link = node.links.get(node.childFor(item));
        int size = add(forest.open(node, link), item);
        link.count++;
        return size;
    }

    /** Inserts items at a rank of a tree that is unsorted or empty. */
    void insert(long rank, List<byte[]> items) {
        insert(root, rank, items);
    }

    private void insert(Node node, long rank, List<byte[]> items) {
        if (node.isLeaf()) {
            node.items.addAll((int) rank, items);
        } else {
            int at = 0;
            long within = rank;
            while (within > node.links.get(at).count) {
                within -= node.links.get(at++).count;
            }
            Link link = node.links.get(at);
            insert(forest.open(node, link), within, items);
            link.count += items.size();
        }
        node.changed = true;
    }

    /** Removes an item that a sorted tree has. */
    void remove(byte[] item) {
        long rank = rank(item);
        remove(rank, Math.min(rank + 1, size()));
    }

    void remove(long from, long to) {
        if (from < to) {
            remove(root, from, to);
        }
        if (!root.isLeaf() && root.links.isEmpty()) {
            root = new Node(0);
        }
    }

    private void remove(Node node, long from, long to) {
        if (node.isLeaf()) {
            node.items.subList((int) from, (int) to).clear();
        }
        Database.together(spans(node, from, to), span -> {
            if (span.to - span.from == span.link.count) {
                drop(node, span.link);
                node.links.remove(span.link);
            } else {
                remove(forest.open(node, span.link), span.from, span.to);
                span.link.count -= span.to - span.from;
            }
        });
        node.changed = true;
    }

    /** Frees a whole subtree, without reading its leaves. */
    private void drop(Node parent, Link link) {
        if (parent.height > 1) {
            Node child = forest.open(parent, link);
            Database.together(child.links, below -> drop(child, below));
        }
        forest.free(link);
    }

    /** Splits and merges the nodes that have changed, and returns the root, which is then small enough for the key's record. */
    Node balance() {
        balance(root);
        while (root.length() > Node.limit(root.height) && (root.isLeaf() || root.links.size() > 3)) {
            var above = new Node(root.height + 1);
            above.links.addAll(root.split(sorted));
            root = above;
        }
        while (root.links.size() == 1 && root.links.get(0).childLength() <= Node.limit(root.height - 1) / 2) {
            Link only = root.links.get(0);
            root = forest.open(root, only);
            forest.free(only);
        }
        return root;
    }

    private void balance(Node node) {
        int limit = Node.limit(node.height - 1);
        for (int i = node.links.size() - 1; i >= 0; i--) {
            Link link = node.links.get(i);
            Node child = link.changedChild();
            if (child == null) {
                continue;
            }
            balance(child);
            if (child.length() > limit) {
                List<Link> pieces = child.split(sorted);
                pieces.get(0).number = link.number;
                pieces.get(0).floor = link.floor;
                node.links.remove(i);
                node.links.addAll(i, pieces);
            }
        }
        for (int i = node.links.size() - 1; i > 0; i--) {
            Link left = node.links.get(i - 1);
            Link right = node.links.get(i);
            if ((left.changedChild() != null || right.changedChild() != null)
                    && left.childLength() + right.childLength() <= limit / 2) {
                merge(node, left, right);
            }
        }
    }

    private void merge(Node parent, Link left, Link right) {
        Node kept = forest.open(parent, left);
        Node emptied = forest.open(parent, right);
        if (!emptied.isLeaf()) {
            emptied.links.get(0).floor = right.floor;
        }
        kept.items.addAll(emptied.items);
        kept.links.addAll(emptied.links);
        kept.changed = true;
        left.count += right.count;
        parent.links.remove(right);
        forest.free(right);
    }
}
