package dev.ringway.ncclnet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import dev.ringway.internal.support.Variables;
import dev.ringway.natives.Libc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Has the real hwloc read {@code machine.xml}: a switch with one GPU, a switch with two, and a card near none. */
class CardLayoutTest {
    private static PciTree tree;

    @BeforeAll
    static void readMachine() {
        Tools.require(Files.exists(Path.of("/usr/include/hwloc.h")), "hwloc is not installed");
        Libc.setenv(
                "HWLOC_XMLFILE",
                Installed.MODULE.resolve("src/test/resources/machine.xml").toString());
        tree = Hwloc.read(new Variables(Map.of()));
    }

    private static List<List<String>> group(ToIntFunction<String> speed, int maxRails) {
        return tree.group(
                List.of("a0", "b0", "lo", "a1", "b1", "gone"), name -> tree.find(null, name), speed, maxRails);
    }

    @Test
    void matchesTheHeader(@TempDir Path folder) {
        new Probe(List.of(), "hwloc.h")
                .value("HWLOC_TYPE_FILTER_KEEP_IMPORTANT", Hwloc.TYPE_FILTER_KEEP_IMPORTANT)
                .value("HWLOC_TYPE_DEPTH_PCI_DEVICE", Hwloc.TYPE_DEPTH_PCI_DEVICE)
                .offset("struct hwloc_obj", "name", Hwloc.NAME)
                .offset("struct hwloc_obj", "next_cousin", Hwloc.NEXT_COUSIN)
                .offset("struct hwloc_obj", "parent", Hwloc.PARENT)
                .offset("struct hwloc_obj", "next_sibling", Hwloc.NEXT_SIBLING)
                .offset("struct hwloc_obj", "io_first_child", Hwloc.IO_FIRST_CHILD)
                .check(folder);
    }

    @Test
    void findsTheNearestGpus() {
        PciTree.Node card = tree.find("0000:11:02.0", "whatever");
        assertThat(card.names()).containsExactly("a1");
        assertThat(tree.nearestGpus(card)).extracting(PciTree.Node::busId).containsExactly("0000:11:00.0");
        assertThat(tree.nearestGpus(tree.find(null, "b0")))
                .extracting(PciTree.Node::busId)
                .containsExactly("0000:12:00.0", "0000:12:01.0");
    }

    @Test
    void groupsTheCardsOfOneGpu() {
        assertThat(group(_ -> 100, 4)).hasToString("[[a0, a1], [b0], [lo], [b1], [gone]]");
        assertThat(group(_ -> 100, 1)).hasSize(6);
        assertThat(group(name -> name.equals("a1") ? 25 : 100, 4)).hasSize(6);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ' ',
            value = {
                "eth true",
                "ib,eth true",
                "=eth false",
                "=eth0 true",
                "^eth false",
                "^=eth true",
                "^lo,docker true"
            })
    void followsNcclsRuleForInterfaces(String rule, boolean admitted) {
        assertThat(CardLayout.admits(rule, "eth0")).isEqualTo(admitted);
    }

    @Test
    void infoTellsHowToSwitchThePluginOnAndWhatItWouldDo(@TempDir Path root) throws IOException {
        Path folder = Files.createDirectories(root.resolve("sys/devices/vmd/pci0000:10/0000:10:04.0"));
        Files.createSymbolicLink(
                Files.createDirectories(root.resolve("sys/bus/pci/devices")).resolve("0000:10:04.0"), folder);
        Variables variables = new Variables(Map.of("RINGWAY_INTERFACE", "lo", "RINGWAY_OFI_PROVIDER", "tcp"));
        assertThat(PluginInfo.report(Installed.folder(), variables, new Machine(root)))
                .contains(
                        "export NCCL_NET_PLUGIN=ringway",
                        Installed.folder().toString(),
                        "lo is at " + folder.toRealPath() + ", nearest GPU 0000:11:00.0",
                        "GPUDirect is off: the kernel's IP stack",
                        "it sets NCCL_PROTO=simple")
                .containsPattern("device 0 is lo, provider tcp.*, 1 rail, protocol tagged");
        assertThat(PluginInfo.report(root, variables, new Machine(root))).contains("not usable", "C compiler");
    }
}
