package dev.ringway.gpu.internal.provider;

import static java.util.Objects.requireNonNull;

import dev.ringway.CollectiveException;
import dev.ringway.CollectiveException.Reason;
import dev.ringway.Group;
import dev.ringway.gpu.Device;
import dev.ringway.gpu.Program;
import dev.ringway.gpu.internal.NcclBackend;
import dev.ringway.gpu.internal.Reductions;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Config;
import dev.ringway.gpu.internal.binding.NcclLibrary;
import dev.ringway.gpu.internal.communicator.Communicator;
import dev.ringway.gpu.internal.communicator.SetUp;
import dev.ringway.internal.bootstrap.ForeignGroup;
import dev.ringway.internal.support.Deadline;
import dev.ringway.internal.support.TextFormat;
import dev.ringway.internal.support.Variables;
import dev.ringway.spi.Accelerator.Platform;
import dev.ringway.spi.Backend;
import dev.ringway.spi.BackendContext;
import dev.ringway.spi.BackendProvider;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;

/** Opens the NCCL communicator of PyTorch's default process group, whose id passes through PyTorch's store. */
public final class TorchProvider implements BackendProvider {
    /**
     * The prefixes are the default store's, the group's name and the device type; 0 counts the group's communicators.
     */
    static final String ID_KEY = "/default_pg/0//cuda//0";

    private final InetSocketAddress address;

    private TorchProvider(InetSocketAddress address) {
        this.address = address;
    }

    public static Group join(Map<String, String> environment) {
        Variables variables = new Variables(environment);
        for (String name : List.of("RANK", "WORLD_SIZE", "MASTER_ADDR", "MASTER_PORT")) {
            if (!variables.has(name)) {
                throw new IllegalArgumentException(
                        name + " is not set; start this rank with torchrun --no-python, or set"
                                + " RANK, WORLD_SIZE, MASTER_ADDR and MASTER_PORT as for PyTorch's ranks");
            }
        }
        int size = variables.parse("WORLD_SIZE", "", Variables.integer(2, Integer.MAX_VALUE));
        int rank = variables.parse("RANK", "", Variables.integer(0, size - 1));
        int localRank = variables.parse("LOCAL_RANK", "0", Variables.integer(0, size - 1));
        int localSize =
                variables.parse("LOCAL_WORLD_SIZE", "" + (localRank + 1), Variables.integer(localRank + 1, size));
        if (rank == 0 && !variables.parse("TORCHELASTIC_USE_AGENT_STORE", "false", Variables::flag)) {
            throw new IllegalArgumentException(
                    "RANK=0 would have to host PyTorch's store; make a PyTorch process rank 0, or use torchrun");
        }
        InetSocketAddress store = InetSocketAddress.createUnresolved(
                requireNonNull(variables.get("MASTER_ADDR")),
                variables.parse("MASTER_PORT", "", Variables.integer(1, 65_535)));
        return ForeignGroup.open(environment, rank, size, localRank, localSize, new TorchProvider(store));
    }

    @Override
    public String name() {
        return "pytorch";
    }

    @Override
    public Backend open(BackendContext context) {
        Platform platform = Device.all(context.settings()).getFirst().platform();
        NcclLibrary.export(context.settings());
        NcclLibrary.load(platform, context.settings());
        Config config = Config.of(context.settings(), Api.VERSION);
        Device device = (Device) requireNonNull(context.device());
        // PyTorch's ranks destroy their communicators, and may wait for this one to do the same.
        SetUp setUp = new SetUp(device, context, config, Communicator.Closing.DESTROY);
        Communicator communicator = setUp.init(List.of(exchangeId(context, setUp)));
        boolean hasFloat8 = platform == Platform.CUDA && device.computeCapability() >= 90;
        return NcclBackend.of(communicator, new Reductions(hasFloat8, false), Program.canCompile(platform), true);
    }

    private byte[] exchangeId(BackendContext context, SetUp setUp) {
        byte[] own = context.rank() == 0 ? setUp.newId() : null;
        try {
            byte[] id = ForeignGroup.exchange(address, ID_KEY, own, Deadline.after(context.timeout()))
                    .orElseThrow(() -> new CollectiveException(
                            Reason.TIMEOUT,
                            List.of(0),
                            "rank 0 has put no NCCL id in PyTorch's store in "
                                    + TextFormat.duration(context.timeout().toNanos())
                                    + "; it must use the nccl back end, and pass device_id or make a collective",
                            null));
            if (id.length != Api.ID_BYTES) {
                throw new IOException(
                        ID_KEY + " has " + id.length + " bytes, not the " + Api.ID_BYTES + " of an NCCL id");
            }
            return id;
        } catch (IOException e) {
            throw new CollectiveException(
                    Reason.BACKEND,
                    List.of(context.rank()),
                    "rank " + context.rank() + " cannot use PyTorch's store at " + address.getHostString() + ":"
                            + address.getPort() + ": " + e,
                    e);
        }
    }
}
