package io.tallystick.redis.script;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaClosure;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Varargs;
import org.luaj.vm2.lib.DebugLib;

/**
 * Holds one run of a script to its limits. LuaJ calls it before each instruction, and the libraries call it for their own
 * work. Memory is counted before it is taken, and is never given back.
 */
final class Meter extends DebugLib implements AutoCloseable {
    /** The most values that one call may take or return. */
    static final int MAX_VALUES = 8000;

    /** About what a table's entry or a small object takes. */
    static final int OBJECT_BYTES = 64;

    private static final long MAX_STEPS = 10_000_000;
    private static final long MAX_BYTES = 64 << 20;
    private static final long MAX_SECONDS = 10;
    private static final int MAX_DEPTH = 200;
    private static final int STEPS_BETWEEN_CLOCKS = 64;
    private static final ThreadLocal<Meter> CURRENT = new ThreadLocal<>();

    private final ArrayDeque<Frame> frames = new ArrayDeque<>();
    private final long startedAt = System.nanoTime();
    private long steps;
    private long nextClock;
    private long bytes;
    private int line;

    private Meter() {}

    /** Meters this thread until it is closed. */
    static Meter start() {
        var meter = new Meter();
        CURRENT.set(meter);
        return meter;
    }

    static Meter current() {
        return requireNonNull(CURRENT.get());
    }

    @Override
    public void close() {
        CURRENT.remove();
    }

    /** The line of the last instruction. */
    int line() {
        return line;
    }

    void step(long count) {
        steps += count;
        if (steps < nextClock) {
            return;
        }
        nextClock = steps + STEPS_BETWEEN_CLOCKS;
        if (steps > MAX_STEPS) {
            throw Halt.past(MAX_STEPS + " steps");
        }
        // One step can be slow, such as a comparison of two long strings.
        if (System.nanoTime() - startedAt > TimeUnit.SECONDS.toNanos(MAX_SECONDS)) {
            throw Halt.past(MAX_SECONDS + " seconds");
        }
    }

    void allocate(long count) {
        bytes += count;
        if (bytes > MAX_BYTES) {
            throw Halt.past(
                    (MAX_BYTES >> 20)
                            + " MiB, which counts every string and table that it has made (table.concat makes fewer than '..')");
        }
    }

    @Override
    public void onCall(LuaClosure closure, Varargs arguments, LuaValue[] registers) {
        if (frames.size() == MAX_DEPTH) {
            throw Halt.past(MAX_DEPTH + " nested calls");
        }
        frames.push(new Frame(closure.p, registers));
    }

    @Override
    public void onReturn() {
        frames.pop();
    }

    @Override
    public String traceback(int level) {
        return "";
    }

    @Override
    public void onInstruction(int pc, Varargs results, int top) {
        Frame frame = frames.getFirst();
        line = frame.function.lineinfo[pc];
        step(1);
        frame.before(pc, top);
        int instruction = frame.function.code[pc];
        int b = Lua.GETARG_B(instruction);
        int c = Lua.GETARG_C(instruction);
        switch (Lua.GET_OPCODE(instruction)) {
            case Lua.OP_CONCAT -> beforeJoining(frame.registers, b, c);
            case Lua.OP_NEWTABLE -> allocate(OBJECT_BYTES + (long) Long.BYTES * (b + c));
            case Lua.OP_CLOSURE ->
                allocate((long) OBJECT_BYTES * (1 + frame.function.p[Lua.GETARG_Bx(instruction)].upvalues.length));
            case Lua.OP_SETLIST ->
                allocate((long) OBJECT_BYTES * (b == 0 ? count(results) + frame.registers.length : b));
            case Lua.OP_SETTABUP -> allocate(OBJECT_BYTES);
            case Lua.OP_SETTABLE -> {
                LuaValue key = frame.operand(b);
                LuaValue table = frame.registers[Lua.GETARG_A(instruction)];
                allocate(table.istable() && !table.rawget(key).isnil() ? 0 : OBJECT_BYTES);
            }
            case Lua.OP_CALL, Lua.OP_TAILCALL, Lua.OP_RETURN -> step(b == 0 ? count(results) : 0);
            default -> {}
        }
    }

    private static int count(Varargs values) {
        if (values.narg() > MAX_VALUES) {
            throw new LuaError("stack overflow");
        }
        return values.narg();
    }

    /** Counts the result of {@code ..}, and writes its numbers, since LuaJ would keep only seven of their digits. */
    private void beforeJoining(LuaValue[] registers, int first, int last) {
        allocate(OBJECT_BYTES);
        for (int i = first; i <= last; i++) {
            if (!registers[i].isstring()) {
                throw new LuaError("attempt to concatenate a " + registers[i].typename() + " value");
            }
            registers[i] = Values.asString(registers[i]);
            allocate(registers[i].rawlen());
        }
    }
}
