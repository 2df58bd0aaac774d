package dev.ringway.ucc;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.util.Objects.requireNonNull;

import dev.ringway.Blocks;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.natives.backend.Posting;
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

    private @Nullable Posting described;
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
    long describe(Posting posting) {
        if (!posting.unchanged || !posting.equals(described)) {
            write(posting);
            described = posting;
        }
        return address;
    }

    private void write(Posting posting) {
        Operation operation = posting.operation;
        boolean tabulated = posting.uneven || operation == Operation.SCATTER;
        datatype = Api.datatype(posting.type);
        memory = Api.memoryType(posting.device);
        C.MEMORY.set(JAVA_LONG, address + MASK, Api.COLL_ARGS_FIELD_FLAGS);
        C.MEMORY.set(JAVA_INT, address + COLL_TYPE, Api.collective(operation, posting.uneven));
        C.MEMORY.set(JAVA_INT, address + OP, Api.op(posting.kind, posting.type));
        C.MEMORY.set(JAVA_LONG, address + ROOT, operation == Operation.SEND ? rank : posting.peer);
        C.MEMORY.set(
                JAVA_LONG,
                address + FLAGS,
                (posting.inPlace ? Api.COLL_ARGS_FLAG_IN_PLACE : 0)
                        // The group keeps the time, but only UCC can let go of a stream.
                        | (posting.stream != null ? Api.COLL_ARGS_FLAG_TIMEOUT : 0)
                        | (tabulated ? Api.COLL_ARGS_FLAG_COUNT_64BIT | Api.COLL_ARGS_FLAG_DISPLACEMENTS_64BIT : 0));
        if (tabulated) {
            describeUneven(posting);
        } else {
            // A broadcast's one buffer is its source on every rank, and a count covers all of a buffer's blocks.
            long source = operation == Operation.BROADCAST || operation == Operation.RECEIVE ? posting.out : posting.in;
            plain(SRC, source, operation.cutsInput() ? size * posting.count : posting.count);
            plain(DST, posting.out, operation.cutsOutput() ? size * posting.count : posting.count);
        }
        if (!operation.isCollective()) {
            pairWith(posting.peer, posting.tag);
        }
    }

    private void describeUneven(Posting posting) {
        if (posting.operation == Operation.REDUCE_SCATTER) {
            // The counts of its input's blocks go with its output.
            Blocks blocks = requireNonNull(posting.inBlocks);
            plain(SRC, posting.in, blocks.extent());
            cut(DST, posting.out, blocks, 0, outTables);
            return;
        }
        if (posting.operation.cutsInput()) {
            cut(SRC, posting.in, posting.inBlocks, posting.count, inTables);
        } else {
            plain(SRC, posting.in, posting.count);
        }
        if (posting.operation.cutsOutput()) {
            cut(DST, posting.out, posting.outBlocks, posting.count, outTables);
        } else {
            plain(DST, posting.out, posting.count);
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
