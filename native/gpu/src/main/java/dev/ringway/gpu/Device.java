package dev.ringway.gpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.internal.spi.InternalGroup;
import dev.ringway.spi.Accelerator;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A GPU. There is one instance for each, and any thread may use it.
 *
 * {@snippet :
 * Device device = Device.of(world);
 * try (GpuBuffer gradient = device.copyOf(Buffer.of(new float[] {1, 2}))) {
 *     world.allReduce(gradient, ReduceOp.SUM);
 * }
 * }
 *
 * <p>It works in the device's primary context, which PyTorch, CuPy and the CUDA runtime use too, so addresses and streams
 * can be shared with them. A call may leave this the calling thread's current device. What the driver refuses is a
 * {@link GpuException}.
 */
public final class Device implements Accelerator {
    private static List<Device> known = List.of();

    private final int index;
    private final int handle;
    private final ReentrantLock transferLock = new ReentrantLock();
    private final Map<List<String>, Program> programs = new ConcurrentHashMap<>();
    private volatile long context;
    private @Nullable GpuStream transfers;

    private Device(int index) {
        this.index = index;
        this.handle = (int) Driver.create(null, DriverFunction.DEVICE_GET, index);
    }

    /**
     * {@return the GPUs that this process sees, of which there is at least one}
     *
     * @throws GpuException if there is none, saying what was tried
     */
    public static List<Device> all() {
        return all(System.getenv());
    }

    /**
     * {@return the GPUs that this process sees, of which there is at least one}
     *
     * @param settings such as those of {@link dev.ringway.GroupConfig#settings}, which count only if no driver has been
     *     loaded yet
     * @throws GpuException if there is none, saying what was tried
     */
    public static synchronized List<Device> all(Map<String, String> settings) {
        if (known.isEmpty()) {
            known = IntStream.range(0, Platforms.choose(settings).devices())
                    .mapToObj(Device::new)
                    .toList();
        }
        return known;
    }

    /** {@return whether there is a usable GPU} */
    public static boolean isAvailable() {
        try {
            return !all().isEmpty();
        } catch (GpuException none) {
            return false;
        }
    }

    /**
     * {@return the GPU with a number}
     *
     * @param index its number among those that this process sees
     */
    public static Device of(int index) {
        List<Device> all = all();
        if (index < 0 || index >= all.size()) {
            throw new IllegalArgumentException("there is no GPU " + index + "; this process sees " + all);
        }
        return all.get(index);
    }

    /**
     * {@return this rank's GPU} That is the one that the group has used. Before it has, it is the one whose number is
     * the rank's local rank in the whole job, modulo the number of GPUs.
     *
     * @param group any group of the job
     */
    public static Device of(Group group) {
        InternalGroup live = InternalGroup.of(group);
        if (live.device() instanceof Device used) {
            return used;
        }
        List<Device> all = all(live.settings());
        return all.get(live.jobLocalRank() % all.size());
    }

    @Override
    public Platform platform() {
        return Driver.PLATFORM;
    }

    @Override
    public int index() {
        return index;
    }

    /** {@return its product name} */
    public String name() {
        return text(DriverFunction.DEVICE_NAME);
    }

    /** {@return its PCI address, which is the same in every process of this host} */
    public String busId() {
        return text(DriverFunction.DEVICE_BUS_ID);
    }

    private String text(DriverFunction entry) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocate(257);
            Driver.call(null, entry, text, 256, handle);
            return text.getString(0);
        }
    }

    /** {@return the number of its multiprocessors, which AMD calls compute units} */
    public int multiprocessors() {
        return attribute(DriverFunction.Attribute.MULTIPROCESSORS);
    }

    /** {@return its architecture's major version times ten plus the minor one, such as 90 for an H100} */
    public int computeCapability() {
        return 10 * attribute(DriverFunction.Attribute.MAJOR) + attribute(DriverFunction.Attribute.MINOR);
    }

    /** Returns what the compiler calls its architecture, such as {@code sm_90} or {@code gfx942:sramecc+:xnack-}. */
    String architecture() {
        if (Driver.IS_CUDA) {
            return "sm_" + computeCapability();
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment properties = arena.allocate(DriverFunction.HIP_PROPERTIES_BYTES, Long.BYTES);
            Driver.call(null, DriverFunction.HIP_PROPERTIES, properties, index);
            return properties.getString(DriverFunction.HIP_ARCHITECTURE_AT);
        }
    }

    private int attribute(DriverFunction.Attribute attribute) {
        return (int) Driver.create(
                null, DriverFunction.DEVICE_ATTRIBUTE, Driver.IS_CUDA ? attribute.cuda : attribute.hip, handle);
    }

    /** {@return the bytes of its memory that no process uses} */
    public long freeBytes() {
        try (Arena arena = Arena.ofConfined()) {
            return Driver.create(this, DriverFunction.MEMORY_INFO, arena.allocate(JAVA_LONG));
        }
    }

    @Override
    public void makeCurrent() {
        Driver.makeCurrent(!Driver.IS_CUDA ? index : context != 0 ? context : retainContext());
    }

    /** Creates the context on first use, because that takes a second and much memory. */
    private synchronized long retainContext() {
        if (context == 0) {
            context = Driver.create(null, DriverFunction.CONTEXT_RETAIN, handle);
        }
        return context;
    }

    /**
     * Waits for all work that this process has queued on the GPU. Unlike {@link GpuStream#synchronize()}, it has no
     * deadline of its own and consults no group.
     */
    public void synchronize() {
        Driver.call(this, DriverFunction.SYNCHRONIZE);
    }

    @Override
    public GpuBuffer allocate(DataType type, long count) {
        long bytes = GpuBuffer.bytesOf(type, count);
        long address;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment result = arena.allocate(JAVA_LONG);
            int status = Driver.tryCall(this, DriverFunction.ALLOCATE, result, Math.max(1, bytes));
            if (status == DriverFunction.OUT_OF_MEMORY) {
                throw new GpuException(
                        "cannot allocate " + bytes + " bytes on " + this + ", which has " + freeBytes() + " free");
            }
            Driver.check(DriverFunction.ALLOCATE, status);
            address = result.get(JAVA_LONG, 0);
        }
        GpuBuffer buffer =
                GpuBuffer.owning(this, address, type, count, () -> Driver.call(this, DriverFunction.FREE, address));
        transfer(stream -> stream.zero(buffer));
        return buffer;
    }

    /**
     * {@return new device memory with a copy of a buffer's elements}
     *
     * @param source a buffer in host or device memory
     */
    public GpuBuffer copyOf(Buffer source) {
        GpuBuffer copy = allocate(source.type(), source.count());
        try {
            copy.copyFrom(source);
            return copy;
        } catch (RuntimeException e) {
            copy.close();
            throw e;
        }
    }

    /**
     * {@return a buffer over device memory that another library owns, and must keep for as long as the buffer is used}
     *
     * @param address the first element's address
     * @param type the type of the elements
     * @param count their number
     * @throws IllegalArgumentException if the first or the last byte is not this GPU's, or the address is misaligned
     */
    public GpuBuffer wrap(long address, DataType type, long count) {
        requireOwn(address, type, count);
        return GpuBuffer.borrowing(this, address, type, count);
    }

    /**
     * {@return a buffer that takes over device memory which another library allocated}
     *
     * @param address the first element's address
     * @param type the type of the elements
     * @param count their number
     * @param release frees the memory; it runs once, when the buffer is closed
     * @throws IllegalArgumentException if the first or the last byte is not this GPU's, or the address is misaligned
     */
    public GpuBuffer adopt(long address, DataType type, long count, Runnable release) {
        requireOwn(address, type, count);
        return GpuBuffer.owning(this, address, type, count, release);
    }

    private void requireOwn(long address, DataType type, long count) {
        long bytes = GpuBuffer.bytesOf(type, count);
        if (address % (type.isComplex() ? type.byteSize() / 2 : type.byteSize()) != 0) {
            throw new IllegalArgumentException("the address 0x%x is not aligned for %s".formatted(address, type));
        }
        if (bytes > 0 && !(holds(address) && holds(address + bytes - 1))) {
            throw new IllegalArgumentException("the %d bytes at 0x%x do not lie in memory that is allocated on %s"
                    .formatted(bytes, address, this));
        }
    }

    private boolean holds(long address) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment ordinal = arena.allocate(JAVA_INT);
            return Driver.tryCall(
                                    this,
                                    DriverFunction.POINTER_ATTRIBUTE,
                                    ordinal,
                                    DriverFunction.POINTER_DEVICE_ORDINAL,
                                    address)
                            == 0
                    && ordinal.get(JAVA_INT, 0) == index;
        }
    }

    @Override
    @SuppressWarnings("restricted")
    public MemorySegment allocatePinned(long bytes, Arena arena) {
        long address = Driver.create(
                this,
                DriverFunction.ALLOCATE_PINNED,
                Math.max(1, GpuBuffer.bytesOf(DataType.INT8, bytes)),
                DriverFunction.HOST_PORTABLE);
        try {
            return MemorySegment.ofAddress(address)
                    .reinterpret(bytes, arena, _ -> Driver.call(this, DriverFunction.FREE_PINNED, address))
                    .fill((byte) 0);
        } catch (IllegalStateException | WrongThreadException unusableArena) {
            Driver.call(this, DriverFunction.FREE_PINNED, address);
            throw unusableArena;
        }
    }

    @Override
    public GpuStream newStream() {
        long stream = Driver.create(this, DriverFunction.STREAM_CREATE, DriverFunction.STREAM_NON_BLOCKING);
        return new GpuStream(
                this,
                stream,
                Lifetime.owning("a stream of " + this, () -> Driver.call(this, DriverFunction.STREAM_DESTROY, stream)));
    }

    /**
     * {@return a view of a stream that another library owns, and must keep for as long as the view is used}
     *
     * @param stream a {@code cudaStream_t} or {@code hipStream_t} of this GPU, which cannot be checked; 0 is the
     *     default stream
     */
    public GpuStream wrapStream(long stream) {
        return new GpuStream(this, stream, Lifetime.borrowing("the view of a stream of " + this));
    }

    /** {@return a new event for ordering and waiting, which is cheaper than a timed one} */
    public GpuEvent newEvent() {
        return new GpuEvent(this, false);
    }

    /** {@return a new event that also notes when it happens} */
    public GpuEvent newTimedEvent() {
        return new GpuEvent(this, true);
    }

    /**
     * {@return kernels compiled for this GPU by NVRTC or hipRTC} They are cached in this process for good, and on disk.
     *
     * @param source CUDA or HIP source whose kernels are {@code extern "C"}
     * @param options the compiler's options, such as {@code -DELEMENT=float}
     * @throws GpuException with the compiler's log, or if there is no compiler
     */
    public Program compile(String source, String... options) {
        List<String> key = Stream.concat(Stream.of(source), Stream.of(options)).toList();
        return programs.computeIfAbsent(key, _ -> Program.load(this, source, List.of(options)));
    }

    /** Does some copying on a stream that nothing else uses, and waits for it. */
    void transfer(Consumer<GpuStream> work) {
        transferLock.lock();
        try {
            if (transfers == null) {
                transfers = newStream();
            }
            work.accept(transfers);
            transfers.synchronize();
        } finally {
            transferLock.unlock();
        }
    }

    @Override
    public String toString() {
        return "GPU " + index;
    }
}
