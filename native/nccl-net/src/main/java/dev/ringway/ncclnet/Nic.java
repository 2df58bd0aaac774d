package dev.ringway.ncclnet;

import dev.ringway.ofi.binding.Card;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A card, and its place in the machine.
 *
 * @param name its name for NCCL, which no other has
 * @param pciFolder its folder in {@code /sys}, from which NCCL works out which GPUs are near; null if it is virtual
 * @param megabits its speed, or 0 if that is unknown
 */
record Nic(Card card, String name, @Nullable Path pciFolder, int megabits) {
    /** Returns the same card as another entry of libfabric's describes it. */
    Nic as(Card entry) {
        return new Nic(entry, name, pciFolder, megabits);
    }
}
