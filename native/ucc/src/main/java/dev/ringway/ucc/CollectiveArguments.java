package dev.ringway.ucc;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.backend.NativeArguments;
import dev.ringway.spi.Operation;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A reused {@code ucc_coll_args_t}, with its tables of counts. Owned by its {@link UccCommunicator}. */
final class CollectiveArguments {
    private static final long MASK = Api.COLL_ARGS.offset("mask");
    private static final long COLL_TYPE = Api.COLL_ARGS.offset("coll_type");
    private static final long SRC = Api.COLL_ARGS.offset("src");
    private static final long DST = Api.COLL_ARGS.offset("dst");
    private static final long OP = Api.COLL_ARGS.offset("op");
    private static final long FLAGS = Api.COLL_ARGS.offset("flags");
    private static final long ROOT = Api.COLL_ARGS.offset("root");
    private static final long TAG = Api.COLL_ARGS.offset("tag");
    private static final long SET_START = Api.COLL_ARGS.offset("active_set.start");
    private static final long SET_STRIDE = Api.COLL_ARGS.offset("active_set.stride");
    private static final long SET_SIZE = Api.COLL_ARGS.offset("active_set.size");
    private static final long BUFFER = Api.BUFFER.offset("buffer");
    private static final long COUNT = Api.BUFFER.offset("count");
    private static final long DATATYPE = Api.BUFFER.offset("datatype");
    private static final long MEM_TYPE = Api.BUFFER.offset("mem_type");

    private final int rank;
    private final int size;
    private final long address;
    private final long inTables;
    private final long outTables;

    private long datatype;
    private int memory;

    CollectiveArguments(int rank, int size, Duration timeout) {
        long struct = Api.COLL_ARGS.size() + Team.SPARE_BYTES;
        long tables = 2L * size * Long.BYTES;
        this.rank = rank;
        this.size = size;
        address = Libc.calloc(struct + 2 * tables);
        inTables = address + struct;
        outTables = inTables + tables;
        C.MEMORY.set(JAVA_DOUBLE, address + Api.COLL_ARGS.offset("timeout"), timeout.toMillis() / 1e3);
    }

    /** Describes an operation, and returns the structure's address. */
    long describe(NativeArguments posted) {

        Operation operation = posted.operation;
        boolean tabulated = posted.uneven || operation == Operation.SCATTER;
        datatype = Api.datatype(posted.type);
        memory = Api.memoryType(posted.device);
        C.MEMORY.set(JAVA_LONG, address + MASK, Api.COLL_ARGS_FIELD_FLAGS);
        C.MEMORY.set(JAVA_INT, address + COLL_TYPE, Api.collective(operation, posted.uneven));
        C.MEMORY.set(JAVA_INT, address + OP, Api.op(posted.kind, posted.type));
        C.MEMORY.set(JAVA_LONG, address + ROOT, operation == Operation.SEND ? rank : posted.peer);
        C.MEMORY.set(
                JAVA_LONG,
                address + FLAGS,
                (posted.inPlace ? Api.COLL_ARGS_FLAG_IN_PLACE : 0)
                        // The group enforces the time-out, but only UCC can release a stream, so a triggered call also
                        // gets UCC's own.
                        | (posted.stream != null ? Api.COLL_ARGS_FLAG_TIMEOUT : 0)
                        | (tabulated ? Api.COLL_ARGS_FLAG_COUNT_64BIT | Api.COLL_ARGS_FLAG_DISPLACEMENTS_64BIT : 0));
        if (tabulated) {
            describeUneven(posted);
        } else {
            // A broadcast's one buffer is its source on every rank, and a count covers all of a buffer's blocks.
            long source = operation == Operation.BROADCAST || operation == Operation.RECEIVE ? posted.out : posted.in;
            plain(SRC, source, operation.cutsInput() ? size * posted.count : posted.count);
            plain(DST, posted.out, operation.cutsOutput() ? size * posted.count : posted.count);
        }
        if (!operation.isCollective()) {
            pairWith(posted.peer, posted.tag);
        }
        return address;
    }

    private void describeUneven(NativeArguments posted) {
        if (posted.operation == Operation.REDUCE_SCATTER) {
            // A reduce-scatter passes the counts of its input's blocks with its output.
            Blocks blocks = requireNonNull(posted.inBlocks);
            plain(SRC, posted.in, blocks.extent());
            cut(DST, posted.out, blocks, 0, outTables);
            return;
        }
        if (posted.operation.cutsInput()) {
            cut(SRC, posted.in, posted.inBlocks, posted.count, inTables);
        } else {
            plain(SRC, posted.in, posted.count);
        }
        if (posted.operation.cutsOutput()) {
            cut(DST, posted.out, posted.outBlocks, posted.count, outTables);
        } else {
            plain(DST, posted.out, posted.count);
        }
    }

    private void plain(long side, long buffer, long count) {
        C.MEMORY.set(JAVA_LONG, address + side + BUFFER, buffer);
        C.MEMORY.set(JAVA_LONG, address + side + COUNT, count);
        C.MEMORY.set(JAVA_LONG, address + side + DATATYPE, datatype);
        C.MEMORY.set(JAVA_INT, address + side + MEM_TYPE, memory);
    }

    private void cut(long side, long buffer, @Nullable Blocks blocks, long evenCount, long counts) {
        long offsets = counts + (long) size * Long.BYTES;
        for (int i = 0; i < size; i++) {
            C.MEMORY.set(JAVA_LONG, counts + (long) i * Long.BYTES, blocks == null ? evenCount : blocks.count(i));
            C.MEMORY.set(JAVA_LONG, offsets + (long) i * Long.BYTES, blocks == null ? i * evenCount : blocks.offset(i));
        }
        C.MEMORY.set(JAVA_LONG, address + side + Api.BUFFER_V.offset("buffer"), buffer);
        C.MEMORY.set(JAVA_LONG, address + side + Api.BUFFER_V.offset("counts"), counts);
        C.MEMORY.set(JAVA_LONG, address + side + Api.BUFFER_V.offset("displacements"), offsets);
        C.MEMORY.set(JAVA_LONG, address + side + Api.BUFFER_V.offset("datatype"), datatype);
        C.MEMORY.set(JAVA_INT, address + side + Api.BUFFER_V.offset("mem_type"), memory);
    }

    /** Narrows a broadcast to this rank and one other. */
    private void pairWith(int peer, int tag) {
        C.MEMORY.set(
                JAVA_LONG,
                address + MASK,
                Api.COLL_ARGS_FIELD_FLAGS | Api.COLL_ARGS_FIELD_TAG | Api.COLL_ARGS_FIELD_ACTIVE_SET);
        C.MEMORY.set(JAVA_SHORT, address + TAG, (short) tag);
        C.MEMORY.set(JAVA_LONG, address + SET_START, Math.min(rank, peer));
        C.MEMORY.set(JAVA_LONG, address + SET_STRIDE, Math.abs(rank - peer));
        C.MEMORY.set(JAVA_LONG, address + SET_SIZE, 2);
    }

    void free() {
        Libc.free(address);
    }
}
