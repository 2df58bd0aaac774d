package dev.ringway.testkit;

import dev.ringway.Buffer;
import dev.ringway.DataType;
import dev.ringway.Group;
import dev.ringway.ReceiveRequest;
import dev.ringway.Request;
import dev.ringway.Status;
import java.util.List;
import java.util.function.BiFunction;

/** Checks point-to-point calls round the ring of all ranks. */
final class MessageChecks {
    private static final DataType TYPE = DataType.INT32;

    private final Group group;
    private final List<Memory> memories;
    private final int next;
    private final int previous;
    private int round;

    MessageChecks(Group group, List<Memory> memories) {
        this.group = group;
        this.memories = memories;
        this.next = (group.rank() + 1) % group.size();
        this.previous = Math.floorMod(group.rank() - 1, group.size());
    }

    void run() {
        // Either side of the inline and eager limits, and past every ring.
        for (int count : new int[] {0, 1, 12, 13, 16_383, 16_384, 16_385, 400_001}) {
            exchange(count, 0, 7, (in, out) -> group.sendReceive(in, next, 7, out, previous, 7));
            exchange(
                    count,
                    5,
                    8,
                    (in, out) -> group.async()
                            .sendReceive(in, next, 8, out, Group.ANY_SOURCE, 8)
                            .status());
            exchange(count, 0, Integer.MAX_VALUE, (in, out) -> {
                ReceiveRequest receive = group.async().receive(out, previous, Group.ANY_TAG);
                group.send(in, next, Integer.MAX_VALUE);
                return receive.status();
            });
            exchange(count, 0, 0, (in, out) -> {
                Request send = group.async().send(in, next, 0);
                Status probed = group.probe(Group.ANY_SOURCE, 0);
                Conformance.require(
                        probed, group.receive(out, probed.source(), probed.tag()), "what was received after a probe");
                send.await();
                return probed;
            });
            exchange(count, 0, 2, this::overtake);
        }
    }

    /** Receives a message by its tag ahead of two earlier ones, which must then come in their order. */
    private Status overtake(Buffer in, Buffer out) {
        List<Request> sends = List.of(
                group.async().send(in, next, 1),
                group.async().send(in.slice(0, 0), next, 1),
                group.async().send(in, next, 2));
        Status status = group.receive(out, previous, 2);
        Conformance.require(in.count(), group.receive(out, previous, 1).count(), "the first of two messages");
        Conformance.require(0L, group.receive(out, previous, 1).count(), "the second of two messages");
        sends.forEach(Request::await);
        return status;
    }

    private void exchange(int count, int spare, int tag, BiFunction<Buffer, Buffer, Status> calls) {
        round++;
        ExpectedBuffer in = new ExpectedBuffer(TYPE, new long[] {count}, false);
        ExpectedBuffer out = new ExpectedBuffer(TYPE, new long[] {count + spare}, false);
        in.give(0, Oracle.data(TYPE, null, round, group.rank(), group.size(), count));
        out.expect(0, Oracle.data(TYPE, null, round, previous, group.size(), count));
        Memory memory = memories.get((round / 3 + group.rank()) % memories.size());
        try (Memory.Held heldIn = in.hold(memory, group);
                Memory.Held heldOut = out.hold(memory, group)) {
            String what = "message " + round + " of " + count + " elements in " + memory + " on rank " + group.rank();
            Conformance.require(
                    new Status(previous, tag, TYPE, count),
                    calls.apply(in.whole(heldIn), out.whole(heldOut)),
                    "the status of " + what);
            Conformance.require(null, out.difference(heldOut, false, 0), "the difference in " + what);
        }
    }
}
