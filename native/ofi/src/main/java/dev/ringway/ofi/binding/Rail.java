package dev.ringway.ofi.binding;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.ringway.internal.support.Log;
import dev.ringway.natives.C;
import dev.ringway.natives.Signals;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A reliable-datagram endpoint on one card, with a domain of its own. Its owner keeps calls apart with a lock.
 *
 * <p>A method that posts an operation returns false if the provider has no room yet, and throws {@link FabricException}
 * if it refuses. A context is the address of {@link #CONTEXT_BYTES} that are the provider's until the operation ends.
 */
public final class Rail implements AutoCloseable {
    public static final int CONTEXT_BYTES = 64;
    public static final int MAX_ADDRESS_BYTES = 80;

    private static final int QUEUE_ENTRIES = 16_384;

    private final Card card;
    private final Arena arena = Arena.ofAuto();
    private final MemorySegment scratch = arena.allocate(Field.ROOM, Long.BYTES);
    private final MemorySegment result = arena.allocate(JAVA_LONG);

    /** The endpoint and the objects that it depends on, in reverse order of opening. */
    private final ArrayDeque<Long> objects = new ArrayDeque<>();

    private final long addresses;
    private final long endpoint;
    private final CompletionQueue completions;
    private final MemoryRegistrar registrar;
    private final byte[] address;
    private final InlineFunction.Bound send;
    private final InlineFunction.Bound inject;
    private final InlineFunction.Bound receive;
    private final InlineFunction.Bound sendTagged;
    private final InlineFunction.Bound injectTagged;
    private final InlineFunction.Bound receiveTagged;
    private final InlineFunction.Bound cancel;
    private final InlineFunction.@Nullable Bound read;

    /**
     * Opens a card.
     *
     * @param reach the kind of memory that it has to reach beside the host's
     */
    public Rail(Card card, Memory.Kind reach) {
        this.card = card;
        long info = card.info();
        long out = result.address();
        try {
            long fabric = open("fi_fabric", () -> Libfabric.openFabric(Field.INFO_FABRIC.of(info), out));
            long domain = open("fi_domain", () -> InlineFunction.OPEN_DOMAIN.call(fabric, info, out));
            long tableType = Field.DOMAIN_AV_TYPE.of(Field.INFO_DOMAIN.of(info));
            Field.AV_TYPE.set(blank(), tableType == 0 ? Fi.AV_TABLE : tableType);
            addresses = open("fi_av_open", () -> InlineFunction.OPEN_AV.call(domain, scratch.address(), out));
            Field.CQ_FORMAT.set(blank(), Fi.CQ_FORMAT_TAGGED);
            Field.CQ_SIZE.set(scratch.address(), QUEUE_ENTRIES);
            long queue = open("fi_cq_open", () -> InlineFunction.OPEN_CQ.call(domain, scratch.address(), out));
            endpoint = open("fi_endpoint", () -> InlineFunction.OPEN_ENDPOINT.call(domain, info, out));
            Libfabric.check(InlineFunction.BIND.call(endpoint, addresses), "fi_ep_bind");
            Libfabric.check(InlineFunction.BIND.call(endpoint, queue, Fi.SEND | Fi.RECV), "fi_ep_bind");
            prepareFor(reach);
            Libfabric.check(Signals.keep(() -> InlineFunction.CONTROL.call(endpoint, Fi.ENABLE)), "fi_enable");
            address = readAddress();
            completions = new CompletionQueue(card, queue, arena);
            registrar = new MemoryRegistrar(card, domain, endpoint);
        } catch (FabricException e) {
            closeObjects();
            throw e.during("cannot open " + card);
        }
        send = InlineFunction.SEND.of(endpoint);
        inject = InlineFunction.INJECT.of(endpoint);
        receive = InlineFunction.RECEIVE.of(endpoint);
        sendTagged = InlineFunction.SEND_TAGGED.of(endpoint);
        injectTagged = InlineFunction.INJECT_TAGGED.of(endpoint);
        receiveTagged = InlineFunction.RECEIVE_TAGGED.of(endpoint);
        cancel = InlineFunction.CANCEL.of(endpoint);
        read = card.reachesGpus() ? InlineFunction.READ.of(endpoint) : null;
    }

    // The shm provider installs a SIGSEGV handler in fi_endpoint, and opx in fi_fabric.
    private long open(String function, Supplier<Integer> call) {
        Libfabric.check(Signals.keep(call), function);
        objects.push(result.get(JAVA_LONG, 0));
        return objects.element();
    }

    private long blank() {
        return scratch.fill((byte) 0).address();
    }

    private void prepareFor(Memory.Kind reach) {
        if (reach == Memory.Kind.CUDA && !forbid(Fi.Later.OPT_CUDA_API_PERMITTED)) {
            throw new FabricException(
                    Origin.HOST, "it cannot promise not to call CUDA, which could deadlock with a running kernel");
        }
        if (reach != Memory.Kind.HOST) {
            // The flush has to pass through the card. A provider without the option has no such short cut.
            forbid(Fi.Later.OPT_SHARED_MEMORY_PERMITTED);
        }
    }

    /** Turns an option off, and returns false if the provider does not have it. */
    private boolean forbid(int option) {
        int status = InlineFunction.SET_OPTION.call(endpoint, Fi.OPT_ENDPOINT, option, blank(), 1);
        if (status == -Fi.ENOPROTOOPT || status == -Fi.EOPNOTSUPP) {
            return false;
        }
        Libfabric.check(status, "fi_setopt");
        return true;
    }

    private byte[] readAddress() {
        result.set(JAVA_LONG, 0, MAX_ADDRESS_BYTES);
        Libfabric.check(InlineFunction.GET_NAME.call(endpoint, blank(), result.address()), "fi_getname");
        return scratch.asSlice(0, result.get(JAVA_LONG, 0)).toArray(JAVA_BYTE);
    }

    public Card card() {
        return card;
    }

    public CompletionQueue completions() {
        return completions;
    }

    public MemoryRegistrar registrar() {
        return registrar;
    }

    /** Returns what a peer passes to {@link #insert}. */
    public byte[] address() {
        return address.clone();
    }

    /** Returns the number by which operations name the rail that has an address. */
    public long insert(byte[] peer) {
        // The shm provider lets the endpoints of a process share one mapping, and crashes when they use it.
        if (card.provider().equals("shm")
                && !Arrays.equals(peer, address)
                && processOf(peer).equals(processOf(address))) {
            throw new FabricException(
                    Origin.CALLER, "libfabric's shm provider cannot connect two ranks in one process; choose another");
        }
        int count = InlineFunction.INSERT_ADDRESS.call(addresses, place(peer), 1, result.address());
        Libfabric.check(count, "fi_av_insert");
        if (count != 1) {
            throw new FabricException(Origin.PEER, card + " does not accept the address " + print(peer));
        }
        return result.get(JAVA_LONG, 0);
    }

    /** Cuts the endpoint's number off an address of the form {@code fi_shm://pid:uid:number}. */
    private static String processOf(byte[] shmAddress) {
        return new String(shmAddress, US_ASCII).replaceFirst(":[^:]*$", "");
    }

    /** Returns an address as the provider writes it. */
    public String print(byte[] peer) {
        long room = Field.ROOM / 2;
        result.set(JAVA_LONG, 0, room - 1);
        return C.string(InlineFunction.PRINT_ADDRESS
                .of(addresses)
                .call(place(peer), scratch.address() + room, result.address(), 0, 0, 0, 0));
    }

    private long place(byte[] peer) {
        long at = blank();
        MemorySegment.copy(peer, 0, scratch, JAVA_BYTE, 0, Math.min(peer.length, MAX_ADDRESS_BYTES));
        return at;
    }

    public boolean send(long from, long bytes, long descriptor, long peer, long context) {
        return taken(send.call(from, bytes, descriptor, peer, context, 0, 0), "fi_send");
    }

    /** Sends a copy of at most {@link Card#injectBytes} of host memory. No completion follows. */
    public boolean inject(long from, long bytes, long peer) {
        return taken(inject.call(from, bytes, peer, 0, 0, 0, 0), "fi_inject");
    }

    public boolean receive(long into, long bytes, long descriptor, long context) {
        return taken(receive.call(into, bytes, descriptor, Fi.ADDR_UNSPEC, context, 0, 0), "fi_recv");
    }

    public boolean sendTagged(long from, long bytes, long descriptor, long peer, long tag, long context) {
        return taken(sendTagged.call(from, bytes, descriptor, peer, tag, context, 0), "fi_tsend");
    }

    public boolean injectTagged(long from, long bytes, long peer, long tag) {
        return taken(injectTagged.call(from, bytes, peer, tag, 0, 0, 0), "fi_tinject");
    }

    public boolean receiveTagged(long into, long bytes, long descriptor, long tag, long context) {
        return taken(receiveTagged.call(into, bytes, descriptor, Fi.ADDR_UNSPEC, tag, 0, context), "fi_trecv");
    }

    /** Reads one byte of a peer's registered memory. Only a card that reaches GPUs can. */
    public boolean readByte(long into, long descriptor, long peer, long from, long key, long context) {
        return taken(requireNonNull(read).call(into, 1, descriptor, peer, from, key, context), "fi_read");
    }

    /** Asks to cancel a receive. It completes as usual if it has begun, and otherwise with an error. */
    public void cancel(long context) {
        cancel.call(context, 0, 0, 0, 0, 0, 0);
    }

    private boolean taken(long status, String function) {
        if (status < 0 && status != -Fi.EAGAIN) {
            throw Libfabric.failure(status, function + " failed on " + card, "");
        }
        return status == 0;
    }

    /** Ends every operation without a completion, and frees every registration. */
    @Override
    public void close() {
        // Where memory is bound to an endpoint, providers differ on which of the two has to go first.
        if (!objects.isEmpty() && InlineFunction.CLOSE.call(endpoint) == 0) {
            objects.pop();
        }
        registrar.closeAll();
        closeObjects();
    }

    private void closeObjects() {
        while (!objects.isEmpty()) {
            int status = InlineFunction.CLOSE.call(objects.pop());
            if (status < 0) {
                Log.debug("cannot close " + card, Libfabric.failure(status, "fi_close failed", ""));
            }
        }
    }
}
