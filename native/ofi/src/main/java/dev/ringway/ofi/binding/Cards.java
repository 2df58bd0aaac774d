package dev.ringway.ofi.binding;

import dev.ringway.internal.support.Addresses;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.C;
import dev.ringway.natives.Libc;
import dev.ringway.ofi.binding.FabricException.Origin;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the cards that can carry Ringway's connections, and applies the user's choice of provider and cards. */
public final class Cards {
    /** The most cards that one endpoint stripes over. */
    public static final int MAX_RAILS = 8;

    private static final int MIN_TAG_BITS = 32;

    private static final int MIN_IMMEDIATE_BYTES = 4;

    /** Providers that stay on one host, or that their authors do not recommend. They are used only by name. */
    private static final Pattern ON_REQUEST = Pattern.compile("shm|sm2|sockets|lnx|.*ofi_(rxd|mrail).*");

    private static final Pattern CONTAINER_BRIDGE = Pattern.compile("(docker|virbr|br-|veth|cni|flannel).*");

    private Cards() {}

    /** Returns each provider's cards, as they serve tagged messages in host memory, with the best provider first. */
    public static SequencedMap<String, List<Card>> byProvider() {
        SequencedMap<String, List<Card>> found = new LinkedHashMap<>();
        list(Protocol.TAGGED, false, 0).stream()
                // libfabric's own order is fixed, and has verbs before cxi.
                .sorted(Comparator.comparing(card -> !card.fabric().isPreferred()))
                .forEach(card -> add(found.computeIfAbsent(card.provider(), _ -> new ArrayList<>()), card));
        return found;
    }

    /**
     * Returns the same cards as they serve a protocol, or none if one of them cannot.
     *
     * @param forGpus whether they also have to claim that they reach GPU memory
     */
    public static List<Card> serving(List<Card> cards, Protocol protocol, boolean forGpus) {
        Card first = cards.getFirst();
        // A size above the provider's ceiling hides it, so only a known one is asked for, and not against the user's.
        long receives = first.usesRxm() || Libc.getenv(first.receiveSizeVariable()) != null
                ? 0
                : first.fabric().maxReceives();
        List<Card> found = find(cards, list(protocol, forGpus, receives));
        return found.isEmpty() && receives > 0 ? find(cards, list(protocol, forGpus, 0)) : found;
    }

    /**
     * Returns the same cards as they serve a protocol in host memory.
     *
     * @throws FabricException if they cannot
     */
    public static List<Card> require(List<Card> cards, Protocol protocol) {
        List<Card> found = serving(cards, protocol, false);
        if (found.isEmpty()) {
            throw new FabricException(
                    Origin.HOST,
                    cards.getFirst() + " cannot serve RINGWAY_OFI_PROTOCOL=" + protocol
                            + (cards.getFirst().fabric() == Fabric.CXI
                                    ? ", which needs libfabric 2.5 and FI_CXI_ENABLE_WRITEDATA=1"
                                    : ", which needs writes with immediate data and libfabric 1.18 or later"));
        }
        return found;
    }

    private static List<Card> find(List<Card> wanted, List<Card> listed) {
        List<Card> offered = new ArrayList<>();
        listed.stream()
                .filter(card -> card.provider().equals(wanted.getFirst().provider()))
                .forEach(card -> add(offered, card));
        List<Card> found = wanted.stream()
                .flatMap(card -> offered.stream().filter(other -> other.name().equals(card.name())))
                .toList();
        return found.size() == wanted.size() ? found : List.of();
    }

    private static List<Card> list(Protocol protocol, boolean forGpus, long receives) {
        long hints = hints(protocol, forGpus, receives);
        long list;
        try {
            list = Libfabric.getInfo(hints);
        } finally {
            Libfabric.freeInfo(hints);
        }
        List<Card> found = new ArrayList<>();
        for (long entry = list; entry != 0; entry = Field.INFO_NEXT.of(entry)) {
            Card card = new Card(entry, protocol, forGpus);
            // This fabric has the provider and the cards of plain EFA, but leaves retries to its caller.
            boolean direct =
                    C.string(Field.FABRIC_NAME.of(Field.INFO_FABRIC.of(entry))).equals("efa-direct");
            if (!direct && (protocol == Protocol.TAGGED ? card.tagBits() >= MIN_TAG_BITS : carriesWrites(card))) {
                found.add(card);
            }
        }
        Libfabric.freeInfo(list);
        return found;
    }

    private static boolean carriesWrites(Card card) {
        // cxi reports immediate data for its sends, whether or not its writes have any.
        if (card.fabric() == Fabric.CXI && !Libfabric.isOn(Libc.getenv("FI_CXI_ENABLE_WRITEDATA"))) {
            return false;
        }
        // A write's length travels in its immediate data if there is room, and else the provider has to report it.
        return card.immediateBytes() >= (Libfabric.reportsWriteLengths() ? MIN_IMMEDIATE_BYTES : Long.BYTES);
    }

    private static long hints(Protocol protocol, boolean forGpus, long receives) {
        long hints = Libfabric.copyInfo(0);
        long domain = Field.INFO_DOMAIN.of(hints);
        // GPU memory is flushed, and given eager messages, by a loopback read.
        long gpus = forGpus ? Fi.HMEM | Fi.RMA | Fi.READ | Fi.REMOTE_READ : 0;
        long capabilities = Fi.MSG | Fi.SEND | Fi.RECV | protocol.capabilities | gpus;
        Field.INFO_CAPS.set(hints, capabilities);
        Field.RX_SIZE.set(Field.INFO_RX.of(hints), receives);
        Field.DOMAIN_IMMEDIATE_SIZE.set(domain, protocol == Protocol.WRITE ? MIN_IMMEDIATE_BYTES : 0);
        Field.INFO_MODE.set(hints, Fi.CONTEXT | Fi.CONTEXT2);
        Field.ENDPOINT_TYPE.set(Field.INFO_ENDPOINT.of(hints), Fi.EP_RDM);
        // With GPUDirect, NCCL registers its users' buffers on one thread while another moves data.
        Field.DOMAIN_THREADING.set(domain, forGpus ? Fi.THREAD_SAFE : Fi.THREAD_DOMAIN);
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
                        | (forGpus ? Fi.MR_HMEM : 0)
                        // A key that is used has to fit in a word.
                        | ((capabilities & Fi.RMA) == 0 ? Fi.MR_RAW : 0));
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
        SequencedMap<String, List<Card>> all = byProvider();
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
