package dev.ringway.gpu.internal.provider;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ringway.gpu.Device;
import dev.ringway.gpu.internal.NcclBackend;
import dev.ringway.gpu.internal.binding.Api;
import dev.ringway.gpu.internal.binding.Config;
import dev.ringway.gpu.internal.binding.Symbol;
import dev.ringway.gpu.internal.communicator.Communicator;
import dev.ringway.gpu.internal.communicator.SetUp;
import dev.ringway.internal.spi.InternalContext;
import dev.ringway.internal.support.Variables;
import dev.ringway.spi.BackendContext;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes a group's communicator from that of the group which it comes from, if all ranks can, and otherwise from
 * nothing. Owned by the caller.
 */
final class Derivation {
    private final InternalContext context;
    private final Config config;
    private final SetUp setUp;
    private final Device device;

    Derivation(BackendContext context, Communicator.Closing closing) {
        this.context = InternalContext.of(context);
        this.config = Config.of(context.settings(), Api.VERSION);
        this.device = (Device) requireNonNull(context.device());
        this.setUp = new SetUp(device, context, config, closing);
    }

    /** Returns the communicator. This is a collective. */
    Communicator open() {
        boolean hasEarlier = context.parent() != null || context.predecessor() != null;
        if (hasEarlier && config.sharesResources()) {
            Provider.warnOnce(
                    context,
                    "splitShare and shrinkShare are left unused, and each group gets resources of its own. With shared"
                            + " ones, the failure of one group would end the calls of the others with wrong results");
        }
        if (context.parent() instanceof NcclBackend parent) {
            return parent.canSplit() && !config.sharesResources()
                    ? setUp.split(parent.communicator, context.color())
                    : init();
        }
        InternalContext.Predecessor predecessor = context.predecessor();
        Communicator earlier = predecessor != null
                        && predecessor.backend() instanceof NcclBackend backend
                        && backend.communicator.device.equals(device)
                        && !config.sharesResources()
                ? backend.takeForSuccessor()
                : null;
        String offer = predecessor == null || earlier == null ? "" : offerOf(predecessor, earlier);
        List<String> offers = context.allGather(offer.getBytes(UTF_8)).stream()
                .map(bytes -> new String(bytes, UTF_8))
                .toList();
        String first = offers.getFirst();
        int offering = Collections.frequency(offers, first);
        // An offer ends in the number of ranks that have to make it. Only a grow has other ranks, which make none.
        if (first.isEmpty()
                || !first.endsWith(" " + offering)
                || Collections.frequency(offers, "") + offering != offers.size()) {
            return init();
        }
        if (first.startsWith("grow")) {
            byte[] id = context.rank() == 0 ? setUp.newIdToGrow(requireNonNull(earlier)) : new byte[0];
            return setUp.grow(
                    offer.isEmpty() ? null : earlier, context.allGather(id).getFirst());
        }
        List<Integer> survivors = requireNonNull(predecessor).formerRanks();
        return setUp.shrink(
                requireNonNull(earlier),
                IntStream.range(0, earlier.context.size())
                        .filter(rank -> !survivors.contains(rank))
                        .toArray());
    }

    /** Returns what this rank could do with an earlier communicator, or an empty text. */
    private String offerOf(InternalContext.Predecessor predecessor, Communicator earlier) {
        int before = earlier.context.size();
        long kept = predecessor.formerRanks().stream().filter(rank -> rank >= 0).count();
        if (kept == context.size() && kept < before && Api.has(Symbol.SHRINK) && earlier.canShrink()) {
            return "shrink " + predecessor.group() + " " + kept;
        }
        if (kept == before && kept < context.size() && Api.has(Symbol.GROW) && earlier.isRunning()) {
            return "grow " + predecessor.group() + " " + kept;
        }
        return "";
    }

    private Communicator init() {
        int ranksPerId = new Variables(context.settings())
                .parse("RINGWAY_NCCL_RANKS_PER_ID", "128", Variables.integer(1, Integer.MAX_VALUE));
        boolean makesId = context.rank() == 0 || (Api.has(Symbol.INIT_SCALABLE) && context.rank() % ranksPerId == 0);
        return setUp.init(context.allGather(makesId ? setUp.newId() : new byte[0]).stream()
                .filter(id -> id.length > 0)
                .toList());
    }
}
