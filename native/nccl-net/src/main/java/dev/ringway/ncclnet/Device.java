package dev.ringway.ncclnet;

import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.Memory;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What NCCL sees as one network device.
 *
 * @param cards its rails
 * @param pciPath the first card's folder in {@code /sys}, from which NCCL works out which GPUs are near
 * @param megabits the speed of all rails together, or 0 if it is unknown
 * @param pointers NCCL's bits for the memory that it takes
 * @param reach the kind of GPU memory among that, or else the host's
 */
record Device(int index, List<Card> cards, @Nullable String pciPath, int megabits, int pointers, Memory.Kind reach) {
    static final int HOST = 1;
    static final int GPU = 2;
    static final int DMABUF = 4;

    String name() {
        return cards.stream().map(Card::name).collect(Collectors.joining("+"));
    }
}
