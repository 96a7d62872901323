package io.tallystick.recovery.replica;

/** Where a record is in a group's log: the entry, and which of its records. */
record Place(long index, int ordinal) {}
