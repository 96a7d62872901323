package io.tallystick.shard.checkpoint;

import io.tallystick.protocol.bytes.MalformedException;
import io.tallystick.protocol.bytes.Reader;
import io.tallystick.protocol.cell.Cell;
import io.tallystick.protocol.crypto.Sha256;
import io.tallystick.protocol.verifier.CheckpointSeal;
import io.tallystick.protocol.verifier.TableShape;
import io.tallystick.shard.store.CheckpointContents;
import java.util.Arrays;
import java.util.Optional;

/**
 * What a checkpoint holds besides its pages, compared with its seal. The host compares them itself, so that it neither
 * publishes cells that the verifier would refuse nor builds its index from them. Only the holder of the secret can check
 * the pages.
 */
public final class CheckpointImage {
    private final Sha256 cellsHash = new Sha256();

    private final Sha256 partsHash = new Sha256();
    private byte[] clusterFile = new byte[0];
    private byte[] seal = new byte[0];
    private boolean holdsPages;
    private long pageBytes;
    private boolean malformed;
    private boolean matchesSeal;
    private long bytes;
    private final boolean mayBeFrozen;
    private Optional<FrozenPages> frozen = Optional.empty();

    /** For a checkpoint that must hold its pages. */
    public CheckpointImage() {
        this(false);
    }

    public CheckpointImage(boolean mayBeFrozen) {
        this.mayBeFrozen = mayBeFrozen;
    }

    /** Gives the pages and cells of a block to {@code contents}. Throws if the block is malformed. */
    public static void unpack(byte[] block, CheckpointContents contents) {
        var in = new Reader(block);
        int kind = in.u8();
        while (kind == Blocks.PAGES && in.hasMore()) {
            int pageNumber = in.length(TableShape.MAX_PAGES - 1);
            int length = in.i32();
            contents.page(pageNumber, block, in.skip(length), length);
        }
        while (kind == Blocks.CELLS && in.hasMore()) {
            contents.cell(block, Cell.skip(in));
        }
    }

    public static boolean holdsPages(byte[] block) {
        return block[0] == Blocks.PAGES;
    }

    /** The prepared part that a block holds, if it is of that kind. */
    public static Optional<byte[]> partIn(byte[] block) {
        return block[0] == Blocks.PART ? Optional.of(Arrays.copyOfRange(block, 1, block.length)) : Optional.empty();
    }

    public void add(byte[] block) {
        bytes += block.length;
        try {
            var in = new Reader(block);
            switch (in.u8()) {
                case Blocks.CLUSTER_FILE -> clusterFile = only(clusterFile, in);
                case Blocks.SEAL -> seal = only(seal, in);
                case Blocks.PAGES, Blocks.CELLS -> unpack(block, new Hashing());
                case Blocks.PART -> partsHash.addI32(in.remaining()).add(block, 1, in.remaining());
                case Blocks.FROZEN_PAGES, Blocks.FROZEN_HASHED_PAGES -> {
                    malformed |= !mayBeFrozen || frozen.isPresent();
                    frozen = FrozenPages.in(block).filter(pages -> mayBeFrozen);
                }
                default -> malformed = true;
            }

        } catch (MalformedException e) {
            malformed = true;
        }
    }

    private byte[] only(byte[] earlier, Reader block) {
        malformed |= earlier.length > 0;
        return block.raw(block.remaining());
    }

    /** Compares the contents with the seal. Call this after the last block. */
    public void finish() {
        malformed |= frozen.isPresent() && holdsPages;
        try {
            var sealed = new CheckpointSeal(seal);
            matchesSeal = !malformed
                    && Arrays.equals(Sha256.of(clusterFile), sealed.clusterFileHash())
                    && Arrays.equals(partsHash.finish(), sealed.partsDigest())
                    && Arrays.equals(cellsHash.finish(), sealed.cellsDigest());
        } catch (MalformedException e) {
            matchesSeal = false;
        }
    }

    /** Whether the cluster file, the parts and the cells are those that the seal names. Only a verifier can tell whether the seal is genuine. */
    public boolean matchesSeal() {
        return matchesSeal;
    }

    /** No bytes if the block is missing. */
    public byte[] clusterFile() {
        return clusterFile;
    }

    /** No bytes if the block is missing. */
    public byte[] seal() {
        return seal;
    }

    public Optional<FrozenPages> frozen() {
        return frozen;
    }

    long pageBytes() {
        return pageBytes;
    }

    public long bytes() {
        return bytes;
    }

    private final class Hashing implements CheckpointContents {
        @Override
        public void page(int pageNumber, byte[] source, int at, int length) {
            holdsPages = true;
            pageBytes += length;
        }

        @Override
        public void cell(byte[] source, int cell) {
            cellsHash.add(source, cell, Cell.length(source, cell));
        }
    }
}
