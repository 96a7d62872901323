package io.tallystick.protocol.cell;

/** What one step of a request did to the cell that it was applied to. */
public enum Effect {
    /** The cell is as it was. */
    KEPT,
    /** One new cell, with the same key, takes its place. */
    REPLACED,
    /** Two new cells take its place: one with the same key, then the inserted one. */
    SPLIT,
    /** The cell is gone. */
    REMOVED
}
