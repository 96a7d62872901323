package io.tallystick.shard.store;

import io.tallystick.protocol.bytes.Buffer;
import java.util.Arrays;

/** Pages that are all in memory. */
public final class ResidentPages extends Pages {
    private static final int COMPACTED_AT_ONCE = 1000;

    private final MemoryPageStore pages;
    private final long[] wanted = new long[Lookahead.REQUESTS];
    private long[] handles = new long[16];

    /** The next page number that a compaction looks at, or -1 if there is none under way. */
    private int compacting = -1;

    public ResidentPages(MemoryPageStore pages) {
        this.pages = pages;
    }

    @Override
    public void read(int pageNumber, Buffer out) {
        pages.read(handles[pageNumber], out);
    }

    @Override
    void prefetch(int[] pageNumbers, int count) {
        for (int i = 0; i < count; i++) {
            wanted[i] = handles[pageNumbers[i]];
        }
        pages.prefetch(wanted, count);
    }

    @Override
    long residentBytes() {
        return pages.usedBytes();
    }

    @Override
    void keep(int pageNumber, boolean replacing, byte[] bytes, int at, int length) {
        if (pageNumber >= handles.length) {
            handles = Arrays.copyOf(handles, pageNumber + pageNumber / 2);
        }
        handles[pageNumber] =
                replacing ? pages.replace(handles[pageNumber], bytes, at, length) : pages.put(bytes, at, length);
    }

    @Override
    void drop(int pageNumber) {
        pages.remove(handles[pageNumber]);
    }

    @Override
    public boolean compact(boolean shortOfMemory) {
        if (compacting < 0) {
            if (!shortOfMemory || !pages.beginCompaction()) {
                return false;
            }
            compacting = 0;
        }
        compacting = nextInUse(compacting);
        for (int done = 0; done < COMPACTED_AT_ONCE && compacting >= 0; done++) {
            handles[compacting] = pages.compact(handles[compacting]);
            compacting = nextInUse(compacting + 1);
        }
        return true;
    }

    @Override
    public void close() {
        pages.close();
    }
}
