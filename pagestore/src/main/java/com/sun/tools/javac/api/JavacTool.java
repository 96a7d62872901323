package com.sun.tools.javac.api;

import javax.tools.JavaCompiler;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * Lets Chronicle Map load on a JRE. It looks for a class of this name as it starts, and fails without one, even though
 * {@code VanillaGlobalMutableState$$Native} leaves it nothing to compile. On a JDK the real class hides this one.
 */
@NullMarked
public final class JavacTool {
    private JavacTool() {}

    public static @Nullable JavaCompiler create() {
        return null;
    }
}
