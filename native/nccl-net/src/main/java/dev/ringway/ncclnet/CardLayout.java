package dev.ringway.ncclnet;

import dev.ringway.internal.support.Variables;
import dev.ringway.natives.MissingLibraryException;
import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.Cards;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The chosen cards, where they sit in the machine, and which of them are rails of one device. It opens none of them.
 *
 * @param devices the cards of each device
 */
record CardLayout(List<List<Card>> devices, PciTree tree) {
    /** Inspects this host's cards. libfabric has to be loaded. */
    static CardLayout of(Variables variables, Consumer<String> notes) {
        List<Card> all = Cards.ofChosenProvider(variables);
        PciTree tree;
        try {
            tree = Hwloc.read(variables);
        } catch (MissingLibraryException e) {
            notes.accept("cards are not grouped by GPU, as " + e.getMessage());
            tree = new PciTree(List.of());
        }
        CardLayout layout = new CardLayout(Cards.named(all, variables), tree);
        return layout.devices.isEmpty() ? layout.grouping(choose(all, variables)) : layout;
    }

    private CardLayout grouping(List<Card> cards) {
        return new CardLayout(
                tree.group(
                        cards, card -> tree.find(card.busId(), card.name()), CardLayout::megabitsOf, Cards.MAX_RAILS),
                tree);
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

    String provider() {
        return devices.getFirst().getFirst().provider();
    }

    @Nullable
    String pciPath(Card card) {
        PciTree.Node node = tree.find(card.busId(), card.name());
        if (node != null) {
            return node.path();
        }
        try {
            Path link = card.busId() == null
                    ? Path.of("/sys/class/net", card.name(), "device")
                    : Path.of("/sys/bus/pci/devices", card.busId());
            return link.toRealPath().toString();
        } catch (IOException virtual) {
            return null;
        }
    }

    static int megabitsOf(Card card) {
        if (card.bitsPerSecond() > 0 || !card.isInterface()) {
            return (int) (card.bitsPerSecond() / 1_000_000);
        }
        try {
            return Math.max(
                    0,
                    Integer.parseInt(Files.readString(Path.of("/sys/class/net", card.name(), "speed"))
                            .strip()));
        } catch (IOException | NumberFormatException unknown) {
            return 0;
        }
    }

    String describe(List<Card> device) {
        return device.stream().map(this::describe).collect(Collectors.joining(" + "));
    }

    private String describe(Card card) {
        PciTree.Node node = tree.find(card.busId(), card.name());
        List<PciTree.Node> gpus = node == null ? List.of() : tree.nearestGpus(node);
        String path = pciPath(card);
        return card
                + (path == null ? "" : " at " + path)
                + (gpus.isEmpty() ? "" : ", nearest GPU " + gpus.getFirst().busId());
    }
}
