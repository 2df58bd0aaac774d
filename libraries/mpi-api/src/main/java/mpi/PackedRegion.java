package mpi;

import dev.ringway.DataType;
import java.nio.ByteBuffer;
import mpi.internal.PackedBytes;

/** All that a {@code mpjbuf.Buffer} holds. As in MPJ Express, it travels whole, whatever count the call gives. */
final class PackedRegion extends Region {
    private final PackedBytes buffer;

    PackedRegion(PackedBytes buffer, TypeMap map) {
        super(map, 1);
        if (map.wireType != DataType.INT8) {
            throw new MPIException(MPI.ERR_TYPE, "the datatype of a mpjbuf.Buffer must be MPI.PACKED");
        }
        this.buffer = buffer;
    }

    @Override
    Region block(long displacement, long items) {
        if (displacement != 0) {
            throw new MPIException(MPI.ERR_BUFFER, "a mpjbuf.Buffer cannot be cut into blocks; pack into a byte[]");
        }
        return this;
    }

    @Override
    long room() {
        return MAX_ARRAY_LENGTH;
    }

    @Override
    byte[] pack() {
        ByteBuffer contents = PackedBytes.read(buffer);
        byte[] packed = new byte[contents.remaining()];
        contents.get(packed);
        return packed;
    }

    @Override
    long unpack(byte[] packed) {
        PackedBytes.write(buffer, 0, packed);
        return packed.length;
    }
}
