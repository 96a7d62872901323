package io.tallystick.sql.value;

/** A column of a result. */
public record Field(String name, Type type, boolean nullable) {}
