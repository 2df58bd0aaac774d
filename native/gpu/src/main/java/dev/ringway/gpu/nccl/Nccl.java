package dev.ringway.gpu.nccl;

import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.StreamCollectives;
import dev.ringway.Window;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.GpuBuffer;
import dev.ringway.gpu.GpuException;
import dev.ringway.gpu.internal.CallOptions;
import dev.ringway.gpu.internal.NcclBackend;
import dev.ringway.gpu.internal.NcclControls;
import dev.ringway.gpu.internal.NcclMemory;
import dev.ringway.gpu.internal.NcclQueries;
import dev.ringway.gpu.internal.NcclWindow;
import dev.ringway.gpu.internal.Registrations;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.NcclLibrary;
import dev.ringway.gpu.internal.provider.AdoptingProvider;
import dev.ringway.internal.spi.InternalGroup;
import dev.ringway.internal.spi.InternalStream;
import dev.ringway.internal.spi.LibraryWindow;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.spi.Backend;
import dev.ringway.spi.Call;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The parts of NCCL and RCCL that go beyond collectives. Unless a method says otherwise, it throws {@link
 * UnsupportedOperationException} if the group does not use the library, or if the loaded release lacks the feature. The
 * message then names the release that has it.
 */
public final class Nccl {
    /**
     * What a group's communicator can do. LSA is NCCL's name for access by loads and stores, and GIN for networking
     * that GPUs start.
     *
     * @param nvmlIndex the number of this rank's GPU in NVML
     * @param deviceApi whether windows and a {@link DeviceCommunicator} can be made
     * @param multicast whether windows have a {@linkplain Registration#multicastAddress multicast address}
     * @param hostRma whether NCCL carries out the puts of a {@link Window}
     * @param ginType the {@code ncclGinType_t} between all ranks, or 0
     * @param railedGinType that between the ranks with one {@code lsaRank}, or 0
     * @param lsaTeams the number of sets of consecutive ranks that reach each other by loads and stores
     * @param lsaSize the number of ranks in this rank's set
     * @param lsaRank this rank's number in it
     */
    public record Properties(
            int nvmlIndex,
            boolean deviceApi,
            boolean multicast,
            boolean hostRma,
            int ginType,
            int railedGinType,
            int lsaTeams,
            int lsaSize,
            int lsaRank) {}

    /**
     * The GPU memory of a group's communicator.
     *
     * @param suspendableBytes what {@link #suspend} frees
     * @param persistentBytes what it leaves
     * @param suspended whether it has done so
     */
    public record MemoryUse(long suspendableBytes, long persistentBytes, boolean suspended) {}

    private Nccl() {}

    /**
     * {@return whether a group has NCCL or RCCL open} Under {@code RINGWAY_BACKEND=auto} that is settled by its first
     * collective on a GPU; if not, its device buffers go through host memory or another back end.
     *
     * @param group any group
     */
    public static boolean serves(Group group) {
        return InternalGroup.of(group).library() instanceof NcclBackend;
    }

    /**
     * {@return the release of the library, such as 22809 for 2.28.9}
     *
     * @throws GpuException if there is no GPU or no library
     */
    public static int version() {
        load(Device.of(0), System.getenv());
        return Api.VERSION;
    }

    /**
     * {@return the value that the library uses for one of its settings, if it publishes that one}
     *
     * @param name a name such as {@code NCCL_DEBUG}
     */
    public static Optional<String> parameter(String name) {
        load(Device.of(0), System.getenv());
        return NcclQueries.parameter(name);
    }

    /**
     * Has the library encrypt its own sockets, in the communicators that this process makes from now on.
     *
     * @param key a secret that is the same on all ranks
     * @throws GpuException if the library refuses
     */
    public static void setEncryption(String key) {
        load(Device.of(0), System.getenv());
        NcclControls.setEncryption(key);
    }

    private static void load(Device device, Map<String, String> settings) {
        try {
            NcclLibrary.load(device.platform(), settings);
        } catch (MissingLibraryException e) {
            throw new GpuException(String.valueOf(e.getMessage()));
        }
    }

    /**
     * {@return zeroed device memory from {@code ncclMemAlloc}, which a window and NVLink's multicast need}
     *
     * @param device the GPU
     * @param type the type of the elements
     * @param count their number
     * @throws GpuException if the library cannot be loaded, or the memory is not to be had
     */
    public static GpuBuffer allocate(Device device, DataType type, long count) {
        load(device, System.getenv());
        return NcclMemory.allocate(device, type, count);
    }

    /**
     * {@return a buffer's registration with a group, which lets the library send from it and receive into it directly}
     * Every rank calls this, and then uses the same part of its buffer in each collective, which is checked. It does
     * nothing if the group does not use the library.
     *
     * @param group the group
     * @param buffer memory that must stay open while it is registered
     */
    public static Registration register(Group group, GpuBuffer buffer) {
        return register(group, buffer, "Nccl.register", registrations -> registrations.register(buffer));
    }

    /**
     * {@return a buffer's registration as a symmetric window, which enables the library's fastest kernels} Every rank
     * calls this with as many bytes, and then uses the same part of its window in each collective, which is checked.
     * Those kernels add in another order, so sums of floats may round differently. It does nothing if the group does
     * not use the library, or that has no windows.
     *
     * @param group the group
     * @param buffer memory from {@link #allocate}, which must stay open while it is registered
     */
    public static Registration registerWindow(Group group, GpuBuffer buffer) {
        return registerWindow(group, buffer, Api.WINDOW_SYMMETRIC);
    }

    /**
     * {@return the same with other flags}
     *
     * @param group the group
     * @param buffer memory from {@link #allocate}, which must stay open while it is registered
     * @param flags a sum of NCCL's {@code NCCL_WIN_} constants
     */
    public static Registration registerWindow(Group group, GpuBuffer buffer, int flags) {
        return register(
                group,
                buffer,
                "Nccl.registerWindow(" + buffer.count() * buffer.type().byteSize() + " bytes, flags " + flags + ")",
                registrations -> registrations.registerWindow(buffer, flags));
    }

    private static Registration register(
            Group group, GpuBuffer buffer, String what, Function<Registrations, Registrations.@Nullable Entry> how) {
        if (!buffer.isOpen()) {
            throw new IllegalArgumentException("cannot register " + buffer + ", which has been closed");
        }
        return InternalGroup.of(group).withLibrary(buffer.device(), what, library -> {
            if (!(library instanceof NcclBackend nccl)) {
                return new Registration(null, true);
            }
            nccl.requireUsable();
            return new Registration(how.apply(nccl.registrations), true);
        });
    }

    /**
     * {@return a view of a window's registration, which gives kernels the addresses of the other ranks' parts} It gives
     * none for a window that is staged. Closing it does nothing.
     *
     * @param window any window
     */
    public static Registration registrationOf(Window window) {
        return new Registration(
                window instanceof LibraryWindow.Holder holder && holder.library() instanceof NcclWindow nccl
                        ? nccl.registration()
                        : null,
                false);
    }

    /**
     * {@return what a group's communicator can do} The call is local.
     *
     * @param group a group that has made a collective on a GPU
     */
    public static Properties properties(Group group) {
        return NcclQueries.properties(backendOf(InternalGroup.of(group).library()));
    }

    /**
     * {@return the GPU memory of a group's communicator} The call is local.
     *
     * @param group a group that has made a collective on a GPU
     */
    public static MemoryUse memoryUse(Group group) {
        return NcclQueries.memoryUse(backendOf(InternalGroup.of(group).library()));
    }

    /**
     * Frees most of the GPU memory of a group's communicator, once the GPU is idle. Every rank calls it. Until {@link
     * #resume}, the group's collectives and graphs on the GPU throw {@link IllegalStateException}.
     *
     * @param group the group
     */
    public static void suspend(Group group) {
        setSuspended(group, "Nccl.suspend", true);
    }

    /**
     * Allocates again what {@link #suspend} has freed, if it has. Every rank calls it.
     *
     * @param group the group
     */
    public static void resume(Group group) {
        setSuspended(group, "Nccl.resume", false);
    }

    private static void setSuspended(Group group, String what, boolean suspended) {
        var _ = together(group, what, backend -> {
            NcclControls.setSuspended(backend, suspended);
            return suspended;
        });
    }

    /**
     * {@return a communicator for the program's own kernels} Every rank calls it.
     *
     * @param group the group
     * @param requirements fields of {@code ncclDevCommRequirements} by their C names, such as {@code lsaBarrierCount=8}
     */
    public static DeviceCommunicator deviceCommunicator(Group group, String requirements) {
        return together(
                group,
                "Nccl.deviceCommunicator",
                backend ->
                        new DeviceCommunicator(backend, NcclControls.createDeviceCommunicator(backend, requirements)));
    }

    /**
     * {@return a view whose collectives run with a config of their own} It must be the same on all ranks, which is
     * checked. A call that the library does not run as a collective is refused.
     *
     * @param calls the calls of a stream or of a batch
     * @param config fields of {@code ncclCollConfig_t} by their C names, such as {@code maxCTAs=4,algSelection=ring}
     */
    public static StreamCollectives withConfig(StreamCollectives calls, String config) {
        InternalStream view = InternalStream.of(calls);
        load((Device) view.stream().device(), view.group().settings());
        return view.withOptions(CallOptions.of(view).withConfig(config));
    }

    /**
     * {@return a view whose sums first multiply this rank's terms by a number on the GPU} The number is read when the
     * call runs, so an earlier kernel may compute it, and each launch of a graph sees its new value. Every rank uses
     * such a view, each with its own number. Any call but a {@code SUM} that the library runs is refused.
     *
     * @param calls the calls of a stream or of a batch
     * @param scale one element of the calls' type, which must stay open until they have run
     */
    public static StreamCollectives withScale(StreamCollectives calls, GpuBuffer scale) {
        InternalStream view = InternalStream.of(calls);
        return view.withOptions(CallOptions.of(view).withScale(scale));
    }

    /**
     * {@return how long some collectives would take one after another, by the library's model} They are not run. Every
     * rank calls this with the same ones, as the library may connect the ranks for them.
     *
     * @param calls the calls of a stream
     * @param batch makes even reductions, broadcasts and all-gathers on its argument
     */
    public static Duration estimate(StreamCollectives calls, Consumer<StreamCollectives> batch) {
        InternalStream view = InternalStream.of(calls);
        List<Call> collected = view.collect(batch);
        return view.group()
                .withLibrary(
                        view.stream().device(),
                        "Nccl.estimate(" + collected.size() + " calls with digest "
                                + Integer.toHexString(collected.toString().hashCode()) + ")",
                        library -> NcclQueries.estimate(backendOf(library), collected, view.stream()));
    }

    /**
     * {@return what some code gives that uses the group's {@code ncclComm_t} itself} Every rank calls this. The group's
     * earlier collectives have ended by then. The handle is valid only until the code returns, as a failure may free
     * it.
     *
     * @param <T> the type of the result
     * @param group the group
     * @param borrower gets the handle, and must not call the group
     */
    public static <T> T lend(Group group, LongFunction<T> borrower) {
        return together(group, "Nccl.lend", backend -> NcclControls.lend(backend, borrower));
    }

    /**
     * {@return a new group of the same ranks, which uses a communicator that other code has made} Every rank calls it.
     * The new group owns the communicator, and frees it when it closes or fails.
     *
     * @param group the ranks
     * @param device the communicator's GPU
     * @param communicator an {@code ncclComm_t} of the library that Ringway loads, in which each rank has its number
     * @throws IllegalArgumentException on every rank, if any has another rank, size or GPU in its communicator
     */
    public static Group adopt(Group group, Device device, long communicator) {
        load(device, InternalGroup.of(group).settings());
        return AdoptingProvider.adopt(group, device, communicator);
    }

    private static <T> T together(Group group, String what, Function<NcclBackend, T> action) {
        return InternalGroup.of(group).withLibrary(Device.of(group), what, library -> action.apply(backendOf(library)));
    }

    private static NcclBackend backendOf(@Nullable Backend library) {
        if (library instanceof NcclBackend nccl) {
            return nccl;
        }
        throw new UnsupportedOperationException("this group does not use NCCL or RCCL"
                + (library == null ? " yet; under RINGWAY_BACKEND=auto, its first collective on a GPU opens it" : ""));
    }
}
