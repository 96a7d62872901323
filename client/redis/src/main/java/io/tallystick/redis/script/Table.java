package io.tallystick.redis.script;

import org.luaj.vm2.LuaTable;

/**
 * A table whose length is found as Lua 5.1 finds it. If a list has a nil in it, the language allows any index before a nil as its length.
 * Scripts for Redis rely on 5.1's choice, as in {@code unpack({1, nil, 3})}, and LuaJ's choice would lose the values after the nil.
 */
final class Table extends LuaTable {
    /** How many values its constructor listed, nils included. */
    private int listed;

    void listed(int count) {
        listed = count;
    }

    @Override
    public int rawlen() {
        // Lua's array has exactly the listed values until it must grow, and from then on a power of two, as LuaJ's
        // always has.
        int array = getArrayLength() >= 2 * listed ? getArrayLength() : listed;
        if (array > 0 && rawget(array).isnil()) {
            return borderBetween(0, array);
        }
        int present = array;
        int absent = array + 1;
        while (!rawget(absent).isnil()) {
            present = absent;
            absent += getArrayLength() + getHashLength();
        }
        return borderBetween(present, absent);
    }

    private int borderBetween(int present, int absent) {
        if (absent - present <= 1) {
            return present;
        }
        int middle = (present + absent) >>> 1;
        return rawget(middle).isnil() ? borderBetween(present, middle) : borderBetween(middle, absent);
    }
}
