package dev.ringway.internal.group;

import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.Buffer;
import dev.ringway.spi.Operation;
import dev.ringway.spi.Work;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A collective on device buffers, run as a series of host collectives on tiles: the same stretch of every block. While
 * one tile is on the host, the next is fetched from the GPU and the last is delivered to it. A tile reads and writes only
 * its own stretch, so that is safe in place. Owned by whoever drives the group.
 */
final class StagedCollective implements Work {
    private static final long TILE_BYTES = 4 << 20;

    /** A stretch of one of the call's buffers, packed in host memory. */
    private record Piece(Stage.Lease lease, Buffer host, Blocks blocks) {}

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

    private final DeviceRouter router;
    private final Stage stage;
    private final GroupCall call;
    private final GroupCall hostCall = new GroupCall();
    private final long stretch;

    /** Tiles from the one that was delivered last to the one that is being fetched. */
    private final ArrayDeque<Tile> held = new ArrayDeque<>();

    private Phase phase = Phase.COUNTING;
    private @Nullable Work work;
    private @Nullable Tile current;
    private long tiles;
    private long index;

    StagedCollective(DeviceRouter router, Stage stage, GroupCall call) {
        this.router = router;
        this.stage = stage;
        this.call = call;
        int blocks = call.operation.cutsInput() || call.operation.cutsOutput() ? router.size : 1;
        this.stretch = Math.max(1, TILE_BYTES / blocks / call.type.byteSize());
        if (Check.hasPairwiseCounts(call)) {
            work = router.check.start(call);
        } else {
            begin(call.count);
        }
    }

    private void begin(long longest) {
        tiles = Math.max(1, Math.ceilDiv(longest, stretch));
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
            case COUNTING -> begin(router.check.longest());
            case FETCHING -> {
                if (!stage.streamOfTile(index).isIdle()) {
                    return Progress.STALLED;
                }
                runOnHost();
            }
            case ON_HOST -> deliver();
            case DELIVERING -> {
                if (!stage.streamOfTile(0).isIdle() || !stage.streamOfTile(1).isIdle()) {
                    return Progress.STALLED;
                }
                held.forEach(this::giveBack);
                return Progress.DONE;
            }
        }
        return Progress.MOVED;
    }

    private void fetch(long tile) {
        Piece in = piece(call.in, call.inBlocks, call.operation.cutsInput(), tile);
        Piece out = piece(call.out, call.outBlocks, call.operation.cutsOutput(), tile);
        Piece bias = piece(call.bias, null, false, tile);
        held.add(new Tile(in, out, bias));
        copy(in, call.in, call.inBlocks, tile, true);
        copy(bias, call.bias, null, tile, true);
        if (isBroadcastRoot()) {
            copy(out, call.out, null, tile, true);
        }
    }

    private void runOnHost() {
        Tile tile = held.getLast();
        current = tile;
        // The stream that has just run dry also delivered the tile before last.
        if (held.size() == 3) {
            giveBack(held.remove());
        }
        if (index + 1 < tiles) {
            fetch(index + 1);
        }
        router.arguments.collective(
                hostCall,
                call.operation,
                hostOf(tile.in()),
                blocksOf(tile.in()),
                hostOf(tile.out()),
                blocksOf(tile.out()),
                call.uneven,
                call.op,
                call.peer);
        hostCall.bias = hostOf(tile.bias());
        hostCall.number = call.number;
        hostCall.signature = Recorder.mix(call.signature, index) | 1;
        work = router.startOnHost(hostCall);
        phase = Phase.ON_HOST;
    }

    private void deliver() {
        boolean leftAlone =
                call.operation == Operation.EXCLUSIVE_SCAN && router.rank == 0 && call.operatorName() != null;
        if (!isBroadcastRoot() && !leftAlone) {
            copy(requireNonNull(current).out(), call.out, call.outBlocks, index, false);
        }
        phase = ++index < tiles ? Phase.FETCHING : Phase.DELIVERING;
    }

    private boolean isBroadcastRoot() {
        return call.operation == Operation.BROADCAST && call.peer == router.rank;
    }

    private @Nullable Piece piece(@Nullable Buffer buffer, @Nullable Blocks blocks, boolean cut, long tile) {
        if (buffer == null) {
            return null;
        }
        long[] counts = new long[cut ? router.size : 1];
        long total = 0;
        for (int block = 0; block < counts.length; block++) {
            long whole = blocks != null ? blocks.count(block) : buffer.count() / counts.length;
            counts[block] = Math.clamp(whole - tile * stretch, 0, stretch);
            total += counts[block];
        }
        Stage.Lease lease = stage.take(total * call.type.byteSize());
        return new Piece(lease, lease.as(call.type, total), Blocks.of(counts));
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
                Buffer onDevice = buffer.slice(start + tile * stretch, count);
                Buffer onHost = piece.host.slice(piece.blocks.offset(block), count);
                stage.streamOfTile(tile).copy(toHost ? onDevice : onHost, toHost ? onHost : onDevice);
            }
        }
    }

    private static @Nullable Buffer hostOf(@Nullable Piece piece) {
        return piece == null ? null : piece.host;
    }

    private @Nullable Blocks blocksOf(@Nullable Piece piece) {
        return piece == null || !call.uneven ? null : piece.blocks;
    }

    private void giveBack(Tile tile) {
        Stream.of(tile.in(), tile.out(), tile.bias())
                .filter(Objects::nonNull)
                .forEach(piece -> stage.giveBack(requireNonNull(piece).lease()));
    }

    @Override
    public List<Integer> awaited() {
        return work == null ? List.of(router.rank) : work.awaited();
    }
}
