package dev.ringway.ofi.transport;

import dev.ringway.internal.spi.InfoProvider;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.Cards;
import dev.ringway.ofi.binding.FabricException;
import dev.ringway.ofi.binding.Libfabric;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells {@code ringway info} of libfabric, its providers and their cards. It opens none of them. */
public final class OfiInfo implements InfoProvider {
    /** Is called by the service loader. */
    public OfiInfo() {}

    @Override
    public SequencedMap<String, String> describe(Variables variables) {
        return new LinkedHashMap<>(Map.of(OfiProvider.NAME, report(variables)));
    }

    private static String report(Variables variables) {
        try {
            StringBuilder text = new StringBuilder("usable: " + Libfabric.load(variables));
            String chosen = Cards.ofChosenProvider(variables).getFirst().provider();
            Cards.byProvider()
                    .forEach((provider, cards) -> text.append("\n%-14s %s%s"
                            .formatted(
                                    provider,
                                    cards.stream().map(OfiInfo::describe).collect(Collectors.joining(", ")),
                                    provider.equals(chosen) ? "  <- chosen" : "")));
            return text + "\nRINGWAY_TRANSPORT=shm,ofi uses it, and RINGWAY_OFI_PROVIDER chooses another provider";
        } catch (MissingLibraryException | FabricException e) {
            return "not usable: " + e.getMessage();
        }
    }

    private static String describe(Card card) {
        InetAddress address = card.address();
        String facts = Stream.of(
                        address == null ? null : address.getHostAddress(),
                        card.busId(),
                        card.bitsPerSecond() > 0 ? card.bitsPerSecond() / 1_000_000_000 + " Gbit/s" : null)
                .filter(Objects::nonNull)
                .collect(Collectors.joining(" "));
        return facts.isEmpty() ? card.name() : card.name() + " (" + facts + ")";
    }
}
