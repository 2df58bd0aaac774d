package dev.ringway.internal.transport.shm;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.internal.memory.HostBuffer;
import dev.ringway.internal.memory.SharedFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The allocations of one peer that this rank has mapped, in order to read them in place. Owned by the driving thread.
 */
final class PeerMappings implements AutoCloseable {
    private static final int MAX_MAPPINGS = 1024;

    private final int peer;
    private final long pid;
    private final List<SharedFile> mapped = new ArrayList<>();

    PeerMappings(int peer, long pid) {
        this.peer = peer;
        this.pid = pid;
    }

    HostBuffer map(int descriptor, long nonce, long bytes) {
        for (int i = mapped.size() - 1; i >= 0; i--) {
            if (mapped.get(i).handle().nonce() == nonce) {
                return mapped.get(i).buffer();
            }
        }
        for (int i = mapped.size() - 1; i >= 0; i--) {
            if (mapped.get(i).isRetired() || (i == 0 && mapped.size() == MAX_MAPPINGS)) {
                mapped.remove(i).close();
            }
        }
        try {
            mapped.add(SharedFile.open(new SharedFile.Handle(pid, descriptor, nonce, bytes)));
            return mapped.getLast().buffer();
        } catch (IOException e) {
            throw new CollectiveException(
                    Reason.PEER_LOST, List.of(peer), "cannot map the buffer that rank " + peer + " allocated: " + e, e);
        }
    }

    @Override
    public void close() {
        mapped.forEach(SharedFile::close);
        mapped.clear();
    }
}
