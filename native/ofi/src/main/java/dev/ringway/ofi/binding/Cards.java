package dev.ringway.ofi.binding;

import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Variables;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the cards that can carry Ringway's connections, and applies the user's choice of provider and cards. */
public final class Cards {
    /** The most cards that one endpoint stripes over. */
    public static final int MAX_RAILS = 4;

    private static final int MIN_TAG_BITS = 32;

    /** Providers that stay on one host, or that their authors do not recommend. They are used only by name. */
    private static final Pattern ON_REQUEST = Pattern.compile("shm|sm2|sockets|lnx|.*ofi_(rxd|mrail).*");

    private static final Pattern CONTAINER_BRIDGE = Pattern.compile("(docker|virbr|br-|veth|cni|flannel).*");

    private Cards() {}

    /**
     * Returns each provider's cards, with the providers in libfabric's order, which is the fastest first.
     *
     * @param forGpus whether to list only those that claim to reach GPU memory
     */
    public static SequencedMap<String, List<Card>> byProvider(boolean forGpus) {
        long hints = hints(forGpus);
        long list;
        try {
            list = Libfabric.getInfo(hints);
        } finally {
            Libfabric.freeInfo(hints);
        }
        SequencedMap<String, List<Card>> found = new LinkedHashMap<>();
        for (long entry = list; entry != 0; entry = Field.INFO_NEXT.of(entry)) {
            Card card = new Card(entry, forGpus);
            if (card.tagBits() >= MIN_TAG_BITS) {
                add(found.computeIfAbsent(card.provider(), _ -> new ArrayList<>()), card);
            }
        }
        Libfabric.freeInfo(list);
        return found;
    }

    private static long hints(boolean forGpus) {
        long hints = Libfabric.copyInfo(0);
        long domain = Field.INFO_DOMAIN.of(hints);
        // GPU memory is flushed by a loopback read, whose key has to fit in a word.
        long flush = Fi.RMA | Fi.READ | Fi.REMOTE_READ;
        Field.INFO_CAPS.set(hints, Fi.MSG | Fi.TAGGED | Fi.SEND | Fi.RECV | (forGpus ? Fi.HMEM | flush : 0));
        Field.INFO_MODE.set(hints, Fi.CONTEXT | Fi.CONTEXT2);
        Field.ENDPOINT_TYPE.set(Field.INFO_ENDPOINT.of(hints), Fi.EP_RDM);
        Field.DOMAIN_THREADING.set(domain, Fi.THREAD_DOMAIN);
        Field.DOMAIN_CONTROL_PROGRESS.set(domain, Fi.PROGRESS_MANUAL);
        Field.DOMAIN_DATA_PROGRESS.set(domain, Fi.PROGRESS_MANUAL);
        Field.DOMAIN_RESOURCES.set(domain, Fi.RM_ENABLED);
        Field.DOMAIN_MR_MODE.set(
                domain,
                Fi.MR_LOCAL
                        | Fi.MR_VIRT_ADDR
                        | Fi.MR_ALLOCATED
                        | Fi.MR_PROV_KEY
                        | Fi.MR_MMU_NOTIFY
                        | Fi.MR_RMA_EVENT
                        | Fi.MR_ENDPOINT
                        | (forGpus ? Fi.MR_HMEM : Fi.MR_RAW));
        return hints;
    }

    /** libfabric repeats a card for each of its addresses. The first one counts, and IPv4 before IPv6. */
    private static void add(List<Card> cards, Card card) {
        if (card.address() instanceof Inet6Address address && address.isLinkLocalAddress()) {
            return;
        }
        int index = cards.stream().map(Card::name).toList().indexOf(card.name());
        if (index < 0) {
            cards.add(card);
        } else if (cards.get(index).address() instanceof Inet6Address && card.address() instanceof Inet4Address) {
            cards.set(index, card);
        }
    }

    /** Returns the cards of {@code RINGWAY_OFI_PROVIDER}, or else of the best provider here. There is at least one. */
    public static List<Card> ofChosenProvider(Variables variables) {
        SequencedMap<String, List<Card>> all = byProvider(false);
        all.values().removeIf(List::isEmpty);
        String asked = variables.get("RINGWAY_OFI_PROVIDER");
        String filter = variables.get("FI_PROVIDER");
        String name = asked != null
                ? asked
                : all.keySet().stream()
                        .filter(provider ->
                                filter != null || !ON_REQUEST.matcher(provider).matches())
                        .map(provider -> provider.replaceFirst(";.*", ""))
                        .findFirst()
                        .orElse("");
        // A provider that has reliable datagrams of its own is faster without a layer on top.
        return Stream.concat(
                        Stream.of(name, name + ";ofi_rxm"),
                        all.keySet().stream().filter(key -> key.startsWith(name + ";")))
                .map(all::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow(() -> new FabricException(
                        Origin.HOST,
                        (asked == null
                                        ? "no provider of libfabric suits"
                                        : "RINGWAY_OFI_PROVIDER=" + asked + " has no card here")
                                + "; those with reliable tagged messages are " + all.keySet()
                                + (filter == null ? "" : ", as FI_PROVIDER=" + filter + " hides the rest")));
    }

    /**
     * Returns the devices of {@code RINGWAY_OFI_DEVICES}, each one card or several rails. There are none if it is
     * unset.
     */
    public static List<List<Card>> named(List<Card> cards, Variables variables) {
        return variables.parse(
                "RINGWAY_OFI_DEVICES",
                "",
                text -> Pattern.compile(",")
                        .splitAsStream(text)
                        .filter(device -> !device.isBlank())
                        .map(device -> rails(cards, device))
                        .toList());
    }

    private static List<Card> rails(List<Card> cards, String device) {
        List<Card> rails = Arrays.stream(device.split("\\+", -1))
                .map(String::strip)
                .map(name -> cards.stream()
                        .filter(card -> card.name().equals(name))
                        .findFirst()
                        .orElseThrow(
                                () -> new IllegalArgumentException("no card is named \"" + name + "\" among " + cards)))
                .toList();
        if (rails.size() > MAX_RAILS) {
            throw new IllegalArgumentException("a device has at most " + MAX_RAILS + " rails");
        }
        return rails;
    }

    /**
     * Narrows a provider's cards to those that can reach other hosts. Of IP interfaces, that is {@code
     * RINGWAY_INTERFACE}, or else all but loopback and the bridges of containers, unless nothing else is there.
     */
    public static List<Card> outward(List<Card> cards, Variables variables) {
        if (!cards.getFirst().isInterface()) {
            return cards;
        }
        if (variables.has("RINGWAY_INTERFACE")) {
            return variables.parse("RINGWAY_INTERFACE", "", name -> {
                InetAddress address = Addresses.ofInterface(name);
                return List.of(cards.stream()
                        .filter(card -> card.name().equals(name) || address.equals(card.address()))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("libfabric offers only " + cards)));
            });
        }
        List<Card> outward = cards.stream()
                .filter(card -> !card.isLoopback()
                        && !CONTAINER_BRIDGE.matcher(card.name()).matches())
                .toList();
        return outward.isEmpty() ? cards : outward;
    }
}
