package dev.ringway.internal.dispatch;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.internal.call.FlightRecorder;
import dev.ringway.internal.call.GroupCall;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a collective on device buffers as a series of host collectives, one for each tile. A tile is the same range of
 * every block. While one tile is on the host, the next is copied from the GPU and the previous one is copied back. A
 * tile reads and writes only its own range, so this is safe in place. Owned by the driving thread.
 */
final class StagedCollective implements Work {
    private static final long TILE_BYTES = 4 << 20;

    /** One tile of one of the call's buffers, packed in host memory. */
    private record Piece(StagingPool.Lease lease, Buffer host, Blocks blocks) {}

    private record Tile(
            @Nullable Piece in,
            @Nullable Piece out,
            @Nullable Piece bias) {}

    private enum Phase {
        COUNTING,
        FETCHING,
        ON_HOST,
        DELIVERING
    }

    private final Router router;
    private final StagingPool pool;
    private final GroupCall call;
    private final GroupCall hostCall = new GroupCall();
    private final long tileCount;

    /** The tiles that hold host memory, from the one that was copied back last to the one that is being fetched. */
    private final ArrayDeque<Tile> held = new ArrayDeque<>();

    private Phase phase = Phase.COUNTING;
    private @Nullable Work work;
    private @Nullable Tile current;
    private long tiles;
    private long index;

    StagedCollective(Router router, StagingPool pool, GroupCall call) {
        this.router = router;
        this.pool = pool;
        this.call = call;
        int blocks = call.operation().cutsInput() || call.operation().cutsOutput() ? router.size : 1;
        this.tileCount = Math.max(1, TILE_BYTES / blocks / call.type().byteSize());
        if (call.hasPairwiseCounts()) {
            work = router.check.start(call);
        } else {
            begin(call.count());
        }
    }

    private void begin(long longest) {
        tiles = Math.max(1, Math.ceilDiv(longest, tileCount));
        fetch(0);
        phase = Phase.FETCHING;
    }

    @Override
    public Progress advance() {
        if (work != null) {
            Progress progress = work.advance();
            if (progress != Progress.DONE) {
                return progress;
            }
            work = null;
        }
        switch (phase) {
            case COUNTING -> begin(router.check.longestBlock());
            case FETCHING -> {
                if (!pool.streamOfTile(index).isIdle()) {
                    return Progress.STALLED;
                }
                runOnHost();
            }
            case ON_HOST -> deliver();
            case DELIVERING -> {
                if (!pool.streamOfTile(0).isIdle() || !pool.streamOfTile(1).isIdle()) {
                    return Progress.STALLED;
                }
                held.forEach(this::release);
                return Progress.DONE;
            }
        }
        return Progress.MOVED;
    }

    private void fetch(long tile) {
        Piece in = piece(call.in(), call.inBlocks(), call.operation().cutsInput(), tile);
        Piece out = piece(call.out(), call.outBlocks(), call.operation().cutsOutput(), tile);
        Piece bias = piece(call.bias(), null, false, tile);
        held.add(new Tile(in, out, bias));
        copy(in, call.in(), call.inBlocks(), tile, true);
        copy(bias, call.bias(), null, tile, true);
        if (isBroadcastRoot()) {
            copy(out, call.out(), null, tile, true);
        }
    }

    private void runOnHost() {
        Tile tile = held.getLast();
        current = tile;
        // The stream that has just become idle also copied back the tile before last, so that tile's memory is free.
        if (held.size() == 3) {
            release(held.remove());
        }
        if (index + 1 < tiles) {
            fetch(index + 1);
        }
        router.arguments.collective(
                hostCall,
                call.operation(),
                hostOf(tile.in()),
                blocksOf(tile.in()),
                hostOf(tile.out()),
                blocksOf(tile.out()),
                call.isUneven(),
                call.op(),
                call.peer());
        if (tile.bias() != null) {
            router.arguments.addBias(hostCall, tile.bias().host);
        }
        hostCall.setSignature(FlightRecorder.mix(call.signature(), index) | 1);
        work = router.start(hostCall);
        phase = Phase.ON_HOST;
    }

    private void deliver() {
        boolean leftAlone = call.operation() == Operation.EXCLUSIVE_SCAN
                && router.rank == 0
                && requireNonNull(call.op()).combiner() != null;
        if (!isBroadcastRoot() && !leftAlone) {
            copy(requireNonNull(current).out(), call.out(), call.outBlocks(), index, false);
        }
        phase = ++index < tiles ? Phase.FETCHING : Phase.DELIVERING;
    }

    private boolean isBroadcastRoot() {
        return call.operation() == Operation.BROADCAST && call.peer() == router.rank;
    }

    private @Nullable Piece piece(@Nullable Buffer buffer, @Nullable Blocks blocks, boolean cut, long tile) {
        if (buffer == null) {
            return null;
        }
        long[] counts = new long[cut ? router.size : 1];
        long total = 0;
        for (int block = 0; block < counts.length; block++) {
            long whole = blocks != null ? blocks.count(block) : buffer.count() / counts.length;
            counts[block] = Math.clamp(whole - tile * tileCount, 0, tileCount);
            total += counts[block];
        }
        StagingPool.Lease lease = pool.take(total * call.type().byteSize());
        return new Piece(lease, lease.as(call.type(), total), Blocks.of(counts));
    }

    private void copy(
            @Nullable Piece piece, @Nullable Buffer buffer, @Nullable Blocks blocks, long tile, boolean toHost) {
        if (piece == null || buffer == null) {
            return;
        }
        int parts = piece.blocks.size();
        for (int block = 0; block < parts; block++) {
            long count = piece.blocks.count(block);
            if (count > 0) {
                long start = blocks != null ? blocks.offset(block) : block * (buffer.count() / parts);
                Buffer onDevice = buffer.slice(start + tile * tileCount, count);
                Buffer onHost = piece.host.slice(piece.blocks.offset(block), count);
                pool.streamOfTile(tile).copy(toHost ? onDevice : onHost, toHost ? onHost : onDevice);
            }
        }
    }

    private static @Nullable Buffer hostOf(@Nullable Piece piece) {
        return piece == null ? null : piece.host;
    }

    private @Nullable Blocks blocksOf(@Nullable Piece piece) {
        return piece == null || !call.isUneven() ? null : piece.blocks;
    }

    private void release(Tile tile) {
        Stream.of(tile.in(), tile.out(), tile.bias())
                .filter(Objects::nonNull)
                .forEach(piece -> pool.release(requireNonNull(piece).lease()));
    }

    @Override
    public List<Integer> awaited() {
        return work == null ? List.of(router.rank) : work.awaited();
    }
}
