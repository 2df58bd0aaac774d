package dev.ringway.ncclnet;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.Cards;
import dev.ringway.ofi.binding.Fabric;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The chosen cards, where they sit in the machine, and which of them are rails of one device. It opens none of them.
 *
 * @param devices the cards of each device
 */
record CardLayout(List<List<Nic>> devices, PciTree tree) {
    /** Inspects this host's cards. libfabric has to be loaded. */
    static CardLayout of(Variables variables, Machine machine, Consumer<String> notes) {
        List<Card> all = Cards.ofChosenProvider(variables);
        PciTree tree = readTree(variables, notes);
        Map<String, Integer> uses = new HashMap<>();
        Function<Card, Nic> place = card -> locate(card, uses.merge(card.name(), 1, Integer::sum), tree, machine);
        List<List<Nic>> named = Cards.named(all, variables).stream()
                .map(cards -> cards.stream().map(place).toList())
                .toList();
        if (!named.isEmpty()) {
            return new CardLayout(named, tree);
        }
        List<Nic> nics = choose(all, variables).stream().map(place).toList();
        List<List<Nic>> groups = tree.group(nics, nic -> nodeOf(nic.card(), tree), Nic::megabits, Cards.MAX_RAILS);
        boolean isEfa = all.getFirst().fabric() == Fabric.EFA;
        return new CardLayout(
                groups.stream()
                        .map(rails -> isEfa ? inEfaOrder(rails, machine) : rails)
                        .toList(),
                tree);
    }

    private static PciTree readTree(Variables variables, Consumer<String> notes) {
        try {
            return Hwloc.read(variables);
        } catch (MissingLibraryException e) {
            notes.accept("cards are not grouped by GPU, as " + e.getMessage());
            return new PciTree(List.of());
        }
    }

    /** A rail talks to the rail of the same number, and EFA is fastest between like functions of its cards. */
    static List<Nic> inEfaOrder(List<Nic> rails, Machine machine) {
        return rails.stream()
                .sorted(Comparator.comparingInt(rail -> machine.efaFunction(rail.name())))
                .toList();
    }

    /**
     * Finds a card in the machine.
     *
     * @param use how often the card has been named so far, counting this time
     */
    private static Nic locate(Card card, int use, PciTree tree, Machine machine) {
        PciTree.Node node = nodeOf(card, tree);
        String busId = node == null ? card.busId() : node.busId();
        // NCCL tells devices apart by name, and reads what follows a colon as a port.
        return new Nic(
                card,
                card.name().replace(':', '_') + (use == 1 ? "" : "#" + use),
                busId == null ? machine.pciFolderOfInterface(card.name()) : machine.pciFolder(busId),
                card.bitsPerSecond() > 0 || !card.isInterface()
                        ? (int) (card.bitsPerSecond() / 1_000_000)
                        : machine.megabitsOfInterface(card.name()));
    }

    private static PciTree.@Nullable Node nodeOf(Card card, PciTree tree) {
        return tree.find(card.busId(), card.name());
    }

    private static List<Card> choose(List<Card> all, Variables variables) {
        if (!all.getFirst().isInterface()
                || variables.has("RINGWAY_INTERFACE")
                || !variables.has("NCCL_SOCKET_IFNAME")) {
            return Cards.outward(all, variables);
        }
        return variables.parse("NCCL_SOCKET_IFNAME", "", rule -> {
            List<Card> chosen =
                    all.stream().filter(card -> admits(rule, card.name())).toList();
            if (chosen.isEmpty()) {
                throw new IllegalArgumentException("it leaves none of " + all);
            }
            return Cards.outward(chosen, variables);
        });
    }

    /** Applies NCCL's rule: a list of prefixes, whole names after {@code =}, and those to leave out after {@code ^}. */
    static boolean admits(String rule, String name) {
        boolean excludes = rule.startsWith("^");
        boolean exact = rule.startsWith("=", excludes ? 1 : 0);
        return excludes
                != Pattern.compile(",")
                        .splitAsStream(rule.replaceFirst("^\\^?=?", ""))
                        .anyMatch(part -> exact ? name.equals(part) : name.startsWith(part));
    }

    /** Says where a card is, as far as that is known. */
    String describe(Nic nic) {
        PciTree.Node node = nodeOf(nic.card(), tree);
        List<PciTree.Node> gpus = node == null ? List.of() : tree.nearestGpus(node);
        return nic.name()
                + (nic.pciFolder() == null ? " is virtual" : " is at " + nic.pciFolder())
                + (gpus.isEmpty() ? "" : ", nearest GPU " + gpus.getFirst().busId());
    }

    /** Returns whether a card is known to share no PCI switch with any of the machine's GPUs. */
    boolean isFarFromGpus(Nic nic) {
        PciTree.Node node = nodeOf(nic.card(), tree);
        return node != null && !tree.gpus().isEmpty() && tree.gpus().stream().noneMatch(node::sharesSwitchWith);
    }
}
