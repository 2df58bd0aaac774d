package dev.ringway.ncclnet;

import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.Cards;
import dev.ringway.ofi.binding.Protocol;
import java.util.List;
import java.util.stream.Collectors;

/** What NCCL sees as one network device: a card, or several as its rails. */
record Device(List<Nic> rails, GpuDirect gpuDirect) {
    // These are NCCL's bits for the kinds of pointer.
    static final int HOST = 1;
    static final int GPU = 2;
    static final int DMABUF = 4;

    /**
     * Makes one device of several.
     *
     * @throws IllegalArgumentException if they cannot carry the same messages
     */
    static Device merge(List<Device> parts) {
        Device first = parts.getFirst();
        Device merged =
                new Device(parts.stream().flatMap(part -> part.rails.stream()).toList(), first.gpuDirect);
        if (merged.rails.size() > Cards.MAX_RAILS) {
            throw new IllegalArgumentException(merged.name() + " would have more than " + Cards.MAX_RAILS + " rails");
        }
        if (parts.stream().anyMatch(part -> part.pointers() != first.pointers())) {
            throw new IllegalArgumentException(
                    "the cards of " + merged.name() + " differ in the memory that they reach");
        }
        return merged;
    }

    /** Returns a device for each of its rails. */
    List<Device> split() {
        return rails.stream().map(rail -> new Device(List.of(rail), gpuDirect)).toList();
    }

    String name() {
        return rails.stream().map(Nic::name).collect(Collectors.joining("+"));
    }

    List<Card> cards() {
        return rails.stream().map(Nic::card).toList();
    }

    Protocol protocol() {
        return rails.getFirst().card().protocol();
    }

    int pointers() {
        return HOST | gpuDirect.pointers();
    }

    int megabits() {
        return rails.stream().mapToInt(Nic::megabits).sum();
    }

    /** Returns whether NCCL can find all of its cards on the PCI bus. */
    boolean isOnPci() {
        return rails.stream().allMatch(rail -> rail.pciFolder() != null);
    }

    @Override
    public String toString() {
        return name() + ", provider " + rails.getFirst().card().provider() + ", " + rails.size()
                + (rails.size() == 1 ? " rail" : " rails")
                + (megabits() < 1000 ? "" : ", " + megabits() / 1000 + " Gbit/s") + ", protocol " + protocol();
    }
}
