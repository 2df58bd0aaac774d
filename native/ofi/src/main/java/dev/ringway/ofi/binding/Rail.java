package dev.ringway.ofi.binding;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.ringway.internal.support.Log;
import dev.ringway.internal.support.Threads;
import dev.ringway.internal.support.Uninterruptibles;
import dev.ringway.natives.C;
import dev.ringway.natives.Signals;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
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

    private final Card card;
    private final Arena arena = Arena.ofAuto();
    private final MemorySegment scratch = arena.allocate(Field.ROOM, Long.BYTES);
    private final MemorySegment result = arena.allocate(JAVA_LONG);

    /** The endpoint and the objects that it depends on, in reverse order of opening. */
    private final ArrayDeque<Long> objects = new ArrayDeque<>();

    private final long addresses;
    private final long endpoint;
    private final CompletionQueue completions;
    private final @Nullable EventQueue events;
    private final MemoryRegistrar registrar;
    private final boolean sendsGpuMemory;
    private final boolean keepsBlocksWhole;
    private final byte[] address;
    private final InlineFunction.Bound send;
    private final InlineFunction.Bound inject;
    private final InlineFunction.Bound receive;
    private final InlineFunction.Bound sendImmediate;
    private final InlineFunction.Bound cancel;

    // An endpoint need not have the tables for capabilities that it was not asked for.
    private final InlineFunction.@Nullable Bound sendTagged;
    private final InlineFunction.@Nullable Bound injectTagged;
    private final InlineFunction.@Nullable Bound receiveTagged;
    private final InlineFunction.@Nullable Bound write;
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
            // The other providers have nothing to say there that their completions do not.
            long eventQueue = card.fabric() == Fabric.EFA
                    ? open("fi_eq_open", () -> InlineFunction.OPEN_EQ.call(fabric, blank(), out))
                    : 0;
            long domain = open("fi_domain", () -> InlineFunction.OPEN_DOMAIN.call(fabric, info, out));
            long tableType = Field.DOMAIN_AV_TYPE.of(Field.INFO_DOMAIN.of(info));
            Field.AV_TYPE.set(blank(), tableType == 0 ? Fi.AV_TABLE : tableType);
            addresses = open("fi_av_open", () -> InlineFunction.OPEN_AV.call(domain, scratch.address(), out));
            Field.CQ_FORMAT.set(blank(), Fi.CQ_FORMAT_TAGGED);
            Field.CQ_SIZE.set(scratch.address(), card.fabric().completionQueueEntries());
            long queue = open("fi_cq_open", () -> InlineFunction.OPEN_CQ.call(domain, scratch.address(), out));
            endpoint = open("fi_endpoint", () -> InlineFunction.OPEN_ENDPOINT.call(domain, info, out));
            Libfabric.check(InlineFunction.BIND.call(endpoint, addresses), "fi_ep_bind");
            Libfabric.check(InlineFunction.BIND.call(endpoint, queue, Fi.SEND | Fi.RECV), "fi_ep_bind");
            if (eventQueue != 0) {
                Libfabric.check(InlineFunction.BIND.call(endpoint, eventQueue), "fi_ep_bind");
            }
            events = eventQueue == 0 ? null : new EventQueue(card, eventQueue, arena);
            EndpointOptions options = new EndpointOptions(card, endpoint);
            sendsGpuMemory = reach != Memory.Kind.HOST && options.prepareFor(reach);
            keepsBlocksWhole = reach != Memory.Kind.HOST && options.keepBlocksWhole();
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
        sendImmediate = InlineFunction.SEND_IMMEDIATE.of(endpoint);
        boolean tagged = card.protocol() == Protocol.TAGGED;
        sendTagged = tagged ? InlineFunction.SEND_TAGGED.of(endpoint) : null;
        injectTagged = tagged ? InlineFunction.INJECT_TAGGED.of(endpoint) : null;
        receiveTagged = tagged ? InlineFunction.RECEIVE_TAGGED.of(endpoint) : null;
        write = tagged ? null : InlineFunction.WRITE_IMMEDIATE.of(endpoint);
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

    /** Returns the next error that belongs to no operation, if there is one. */
    public @Nullable FabricException pollEvents() {
        return events == null ? null : events.poll();
    }

    /** Returns whether {@link #sendImmediate} may take GPU memory. */
    public boolean sendsGpuMemory() {
        return sendsGpuMemory && card.immediateBytes() >= Integer.BYTES;
    }

    /** Returns whether the provider has promised that each aligned 128 bytes of a message land in a GPU at once. */
    public boolean keepsBlocksWhole() {
        return keepsBlocksWhole;
    }

    /** Returns whether the provider makes its writes of sends and copies, as EFA does on its older cards. */
    public boolean emulatesWrites() {
        return new EndpointOptions(card, endpoint).emulatesWrites();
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
        if (card.fabric() == Fabric.SHM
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

    /** Sends with 32 bits of immediate data. */
    public boolean sendImmediate(long from, long bytes, long descriptor, long immediate, long peer, long context) {
        return taken(sendImmediate.call(from, bytes, descriptor, immediate, peer, context, 0), "fi_senddata");
    }

    /** Sends a copy of at most {@link Card#injectBytes} of host memory. No completion follows. */
    public boolean inject(long from, long bytes, long peer) {
        return taken(inject.call(from, bytes, peer, 0, 0, 0, 0), "fi_inject");
    }

    public boolean receive(long into, long bytes, long descriptor, long context) {
        return taken(receive.call(into, bytes, descriptor, Fi.ADDR_UNSPEC, context, 0, 0), "fi_recv");
    }

    public boolean sendTagged(long from, long bytes, long descriptor, long peer, long tag, long context) {
        return taken(requireNonNull(sendTagged).call(from, bytes, descriptor, peer, tag, context, 0), "fi_tsend");
    }

    public boolean injectTagged(long from, long bytes, long peer, long tag) {
        return taken(requireNonNull(injectTagged).call(from, bytes, peer, tag, 0, 0, 0), "fi_tinject");
    }

    public boolean receiveTagged(long into, long bytes, long descriptor, long tag, long context) {
        return taken(
                requireNonNull(receiveTagged).call(into, bytes, descriptor, Fi.ADDR_UNSPEC, tag, 0, context),
                "fi_trecv");
    }

    /** Writes to a peer's registered memory, and gives the peer a completion with some immediate data. */
    public boolean write(
            long from, long bytes, long descriptor, long immediate, long peer, long into, long key, long context) {
        return taken(
                requireNonNull(write).call(from, bytes, descriptor, immediate, peer, into, key, context),
                "fi_writedata");
    }

    /** Reads a peer's registered memory. Only a card that reaches GPUs can. */
    public boolean read(long into, long bytes, long descriptor, long peer, long from, long key, long context) {
        return taken(requireNonNull(read).call(into, bytes, descriptor, peer, from, key, context), "fi_read");
    }

    /**
     * Asks to cancel a receive. It completes as usual if it has begun, and otherwise with an error.
     *
     * @return false if the provider has no room for the request, as cxi may
     */
    public boolean cancel(long context) {
        return cancel.call(context, 0, 0, 0, 0, 0, 0) != -Fi.EAGAIN;
    }

    private boolean taken(long status, String function) {
        if (status < 0 && status != -Fi.EAGAIN) {
            throw Libfabric.failure(status, function + " failed on " + card, "");
        }
        return status == 0;
    }

    /**
     * Closes some rails, and waits a bounded time for a provider that may block. One that does is left to finish on a
     * thread of its own.
     *
     * @param owner holds the contexts and buffers of their operations, and is kept reachable for that long
     */
    public static void closeAll(List<Rail> rails, Duration limit, Object owner) {
        CountDownLatch closed = new CountDownLatch(rails.size());
        for (Rail rail : rails) {
            rail.registrar.shut();
            Runnable task = () -> {
                try {
                    rail.close();
                } finally {
                    closed.countDown();
                    Reference.reachabilityFence(owner);
                }
            };
            if (rail.card.fabric().mayBlockInClose()) {
                Threads.daemon("ringway-ofi-close").start(task);
            } else {
                task.run();
            }
        }
        if (!Uninterruptibles.await(limit, closed)) {
            Log.warn("libfabric is still closing " + owner + ", as it waits for a peer that has stopped");
        }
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
