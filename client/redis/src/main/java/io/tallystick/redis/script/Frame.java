package io.tallystick.redis.script;

import org.luaj.vm2.Lua;
import org.luaj.vm2.LuaError;
import org.luaj.vm2.LuaValue;
import org.luaj.vm2.Prototype;

/** One call of a Lua function. It steps in before the instructions that LuaJ would run, or report, differently from Lua 5.1. */
final class Frame {
    private static final int NONE = -1;

    final Prototype function;
    final LuaValue[] registers;

    /** The register in which the last instruction made a table. */
    private int newTable = NONE;

    Frame(Prototype function, LuaValue[] registers) {
        this.function = function;
        this.registers = registers;
    }

    /** An operand that is a register or a constant. */
    LuaValue operand(int index) {
        return Lua.ISK(index) ? function.k[Lua.INDEXK(index)] : registers[index];
    }

    /** {@code top} is the register after the last result of a call that may have any number. */
    void before(int pc, int top) {
        if (newTable != NONE) {
            registers[newTable] = new Table();
            newTable = NONE;
        }
        int instruction = function.code[pc];
        int a = Lua.GETARG_A(instruction);
        int b = Lua.GETARG_B(instruction);
        int c = Lua.GETARG_C(instruction);
        switch (Lua.GET_OPCODE(instruction)) {
            case Lua.OP_NEWTABLE -> newTable = a;
            case Lua.OP_SETLIST ->
                ((Table) registers[a]).listed(Math.max(0, c - 1) * Lua.LFIELDS_PER_FLUSH + (b == 0 ? top - a - 1 : b));
            case Lua.OP_LT, Lua.OP_LE -> {
                if (operand(b).type() != operand(c).type()) {
                    throw new LuaError("attempt to compare " + operand(b).typename() + " with "
                            + operand(c).typename());
                }
            }
            case Lua.OP_CALL, Lua.OP_TAILCALL -> {
                if (registers[a].isnil()) {
                    throw new LuaError("attempt to call " + describeNil(a, pc));
                }
            }
            default -> {}
        }
    }

    /** Names the field or method that was last loaded into a register, which is usually a function that a library lacks. */
    private String describeNil(int register, int pc) {
        int at = pc - 1;
        while (at > 0 && Lua.GETARG_A(function.code[at]) != register) {
            at--;
        }
        int opcode = Lua.GET_OPCODE(function.code[at]);
        int key = Lua.GETARG_C(function.code[at]);
        if ((opcode != Lua.OP_GETTABLE && opcode != Lua.OP_SELF) || !Lua.ISK(key)) {
            return "a nil value";
        }
        return (opcode == Lua.OP_SELF ? "method '" : "field '") + operand(key).tojstring() + "' (a nil value)";
    }
}
