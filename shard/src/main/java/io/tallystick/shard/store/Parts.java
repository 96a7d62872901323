package io.tallystick.shard.store;

/** What the classes of one {@link CellStore} share. */
record Parts(
        InstructionSink instructions,
        Pages pages,
        LeafIndex index,
        Leaves leaves,
        DeferredCells deferred,
        OpenPage open) {

    static Parts create(InstructionSink instructions, Pages pages, long seed) {
        var deferred = new DeferredCells(pages.memory(), seed);
        return new Parts(
                instructions,
                pages,
                new LeafIndex(),
                new Leaves(deferred),
                deferred,
                new OpenPage(instructions, pages));
    }
}
