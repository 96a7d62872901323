package io.tallystick.redis.script;

import java.util.HashMap;
import org.luaj.vm2.LuaTable;
import org.luaj.vm2.LuaValue;

/**
 * A table whose length is found as Lua 5.1 finds it. If a list has a nil in it, the language allows any index before a nil as its length.
 * Scripts for Redis rely on 5.1's choice, as in {@code unpack({1, nil, 3})}, and LuaJ's choice would lose the values after the nil.
 */
final class Table extends LuaTable {
    /** How many values its constructor listed, nils included. */
    private int listed;

    void listed(int count) {
        listed = count;
        presize(count);
    }

    /** LuaJ would leave a key in the hash part when the array grows over it, and so lose its value. */
    @Override
    public void presize(int count) {
        if (count <= getArrayLength()) {
            return;
        }
        var moved = new HashMap<Integer, LuaValue>();
        // The array's new length is a power of two.
        for (int key = getArrayLength() + 1; key < 2 * count; key++) {
            if (!rawget(key).isnil()) {
                moved.put(key, rawget(key));
                rawset(key, NIL);
            }
        }
        super.presize(count);
        moved.forEach(this::rawset);
    }

    @Override
    public int rawlen() {
        // Lua's array has exactly the listed values until it must grow, and from then on a power of two, as LuaJ's
        // always has.
        return lengthOf(this, getArrayLength() >= 2 * listed ? getArrayLength() : listed);
    }

    /** LuaJ's own search can go on for ever, or end below zero, if a script chooses the keys. */
    static int lengthOf(LuaTable table, int array) {
        if (array > 0 && table.rawget(array).isnil()) {
            return borderBetween(table, 0, array);
        }
        int present = array;
        int absent = array + 1;
        while (!table.rawget(absent).isnil()) {
            if (absent > Integer.MAX_VALUE / 2) {
                return firstBorder(table);
            }
            present = absent;
            absent *= 2;
        }
        return borderBetween(table, present, absent);
    }

    private static int firstBorder(LuaTable table) {
        int present = 0;
        while (!table.rawget(present + 1).isnil()) {
            Meter.current().step(1);
            present++;
        }
        return present;
    }

    private static int borderBetween(LuaTable table, int present, int absent) {
        if (absent - present <= 1) {
            return present;
        }
        int middle = (present + absent) >>> 1;
        return table.rawget(middle).isnil()
                ? borderBetween(table, present, middle)
                : borderBetween(table, middle, absent);
    }
}
