package dev.ringway.ncclnet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.internal.support.Variables;
import dev.ringway.ofi.binding.Card;
import dev.ringway.ofi.binding.Cards;
import dev.ringway.ofi.binding.Fabric;
import dev.ringway.ofi.binding.Protocol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Plans for machines that are made of folders, as {@code /sys} has them. */
class TopologyTest {
    /** Under Hyper-V, a root complex lies deep in the tree of devices. */
    private static final String ROOT = "sys/devices/LNXSYSTM:00/VMBUS:00/pci0000:10/";

    private static final String SWITCH = ROOT + "0000:10:01.0/0000:11:00.0/";

    private static Card card;

    @TempDir
    Path root;

    private final List<PciTree.Node> gpus = new ArrayList<>();

    @BeforeAll
    static void findACard() {
        Installed.folder();
        card = Cards.ofChosenProvider(variables("RINGWAY_OFI_PROVIDER=tcp")).getFirst();
    }

    private static Variables variables(String... settings) {
        return new Variables(Stream.of(settings)
                .map(setting -> setting.split("=", 2))
                .collect(Collectors.toMap(parts -> parts[0], parts -> parts[1])));
    }

    private void write(String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text + "\n");
    }

    /** Makes a PCI device with a link of 8 lanes, and returns its folder as the plugin finds it. */
    private Path pci(String path, int numaNode) throws IOException {
        write(path + "/max_link_width", "8");
        write(path + "/../max_link_width", "16");
        write(path + "/numa_node", "" + numaNode);
        Path busId = root.resolve(path).getFileName();
        Files.createSymbolicLink(
                Files.createDirectories(root.resolve("sys/bus/pci/devices")).resolve(busId), root.resolve(path));
        return new Machine(root).pciFolder(busId.toString());
    }

    private void gpu(String path, int numaNode) throws IOException {
        gpus.add(new PciTree.Node(pci(path, numaNode).getFileName().toString(), true, List.of(), List.of(), List.of()));
    }

    private static Device device(Nic... rails) {
        return new Device(List.of(rails), GpuDirect.off("this is a test"));
    }

    private static Nic nic(String name, Path folder) {
        return new Nic(card, name, folder, 100_000);
    }

    private Network network(String product, Device... devices) {
        return new Network(
                new Machine(root),
                product,
                Platform.of(product, Fabric.EFA),
                new CardLayout(List.of(), new PciTree(gpus)),
                List.of(devices));
    }

    /** Three cards hang on one switch, two of them through another. A fourth is alone. */
    private Network cardsOnSwitches() throws IOException {
        gpu(SWITCH + "0000:12:00.0/0000:13:00.0", 0);
        gpu("sys/devices/pci0000:80/0000:80:01.0/0000:81:00.0", 1);
        String inner = SWITCH + "0000:12:01.0/0000:14:00.0";
        pci(inner, 0);
        return network(
                "",
                device(
                        nic("a", pci(inner + "/0000:15:00.0/0000:16:00.0", 0)),
                        nic("b", pci(inner + "/0000:15:01.0/0000:17:00.0", 0)),
                        nic("c", pci(SWITCH + "0000:12:02.0/0000:18:00.0", 0))),
                device(nic("d", pci(ROOT + "0000:10:02.0/0000:19:00.0", 0))));
    }

    private static List<String> names(Topology topology) {
        return topology.offered().stream().map(Device::name).toList();
    }

    @Test
    void anNcclThatAddsUpLinksMergesTheCardsItself() throws IOException {
        Topology topology = Topology.plan(cardsOnSwitches(), 11, variables());
        assertThat(names(topology)).containsExactly("a", "b", "c", "d");
        assertThat(topology.settings()).hasToString("{NCCL_NET_FORCE_MERGE=a,b,c, NCCL_NET_MERGE_LEVEL=LOC}");
        assertThat(topology.file()).isEmpty();
        assertThat(topology.offered().getLast().rails().getFirst().pciFolder())
                .isEqualTo(root.toRealPath().resolve(ROOT + "0000:10:02.0/0000:19:00.0"));
    }

    @ParameterizedTest
    @CsvSource({"6, {}", "8, {}", "10, {NCCL_NET_MERGE_LEVEL=LOC}"})
    void anOlderOneGetsAFileWithWiderLinks(int version, String settings) throws IOException {
        Topology topology = Topology.plan(cardsOnSwitches(), version, variables());
        assertThat(names(topology)).containsExactly("a+b+c", "d");
        assertThat(topology.offered().getFirst().megabits()).isEqualTo(300_000);
        assertThat(topology.settings()).hasToString(settings);
        assertThat(Path.of(TopologyFile.publish(topology.file().orElseThrow()))).hasContent("""
                <system version="1">
                  <cpu numaid="0">
                    <pci busid="0000:11:00.0">
                      <pci busid="0000:14:00.0" link_width="12">
                        <pci busid="0000:16:00.0" link_width="24"/>
                      </pci>
                    </pci>
                  </cpu>
                  <cpu numaid="1"/>
                </system>
                """);
    }

    @Test
    void theUsersVariablesAndFileWin() throws IOException {
        Network network = cardsOnSwitches();
        for (String setting : List.of("NCCL_NET_MERGE_LEVEL=PIX", "NCCL_NET_FORCE_MERGE=a,d")) {
            Topology topology = Topology.plan(network, 10, variables(setting));
            assertThat(names(topology)).containsExactly("a", "b", "c", "d");
            assertThat(topology.settings()).isEmpty();
        }
        assertThat(Topology.plan(network, 8, variables("NCCL_TOPO_FILE=mine.xml"))
                        .file())
                .isEmpty();
        write("var/run/nvidia-topologyd/virtualTopology.xml", "");
        assertThat(Topology.plan(network, 8, variables()).file()).isEmpty();
    }

    @Test
    void aDeviceThatNcclCannotMergeIsOfferedWhole() {
        Device five =
                device(IntStream.range(0, 5).mapToObj(i -> nic("v" + i, null)).toArray(Nic[]::new));
        assertThat(names(Topology.plan(network("", five), 11, variables()))).containsExactly("v0+v1+v2+v3+v4");
        assertThat(names(Topology.plan(network("", five), 12, variables("NCCL_TOPO_FILE=mine.xml"))))
                .hasSize(1);
        Topology placed = Topology.plan(network("", five), 12, variables());
        assertThat(names(placed)).hasSize(5);
        assertThat(placed.file().orElseThrow()).containsOnlyOnce("<pci ").contains("<net name=\"v4\"/>", " arch=");
    }

    @Test
    void aMachineThatHidesItsSwitchesGetsThemBack() throws IOException {
        gpu("sys/devices/pci0000:10/0000:10:1c.0", 0);
        gpu("sys/devices/pci0000:10/0000:10:1d.0", 0);
        gpu("sys/devices/pci0000:90/0000:90:1c.0", 1);
        Device[] devices = {
            device(nic("a", pci("sys/devices/pci0000:10/0000:10:1b.0", 0))),
            device(nic("b", pci("sys/devices/pci0000:90/0000:90:1b.0", 1))),
            device(nic("far", pci("sys/devices/pci0000:00/0000:00:05.0", 0)))
        };
        String xml = Topology.plan(network("p4d.24xlarge", devices), 12, variables())
                .file()
                .orElseThrow();
        assertThat(xml).contains("class=\"0x060400\"");
        assertThat(xml.replaceAll(" (?!numaid|busid)\\w+=\"[^\"]*\"", "")).isEqualTo("""
                <system>
                  <cpu numaid="0">
                    <pci busid="ffff:01:00.0">
                      <pci busid="0000:10:1c.0"/>
                      <pci busid="0000:10:1d.0"/>
                      <pci busid="0000:10:1b.0"/>
                    </pci>
                  </cpu>
                  <cpu numaid="1">
                    <pci busid="ffff:02:00.0">
                      <pci busid="0000:90:1c.0"/>
                      <pci busid="0000:90:1b.0"/>
                    </pci>
                  </cpu>
                </system>
                """);
        assertThat(Topology.plan(network("p5.48xlarge", devices), 12, variables())
                        .file())
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "p4de.24xlarge, EFA, 75, TAGGED, 2",
        "p5.4xlarge, EFA, 75, TAGGED, 0",
        "p5e.48xlarge, EFA, 75, WRITE, 5",
        "p5en.48xlarge, EFA, 35, WRITE, 6",
        "p6-b200.48xlarge, EFA, 35, WRITE, 6",
        "p6e-gb200.36xlarge, EFA, 35, WRITE, 5",
        "c7gn.16xlarge, EFA, 75, , 0",
        "p5.48xlarge, TCP, 0, , 0",
        "HPE_CRAY_EX235A, CXI, 0, TAGGED, 2",
        "PowerEdge XE9680, VERBS, 0, , 0"
    })
    void theProductNameChoosesThePlatform(String product, Fabric fabric, int latency, Protocol protocol, int settings)
            throws IOException {
        write("sys/class/dmi/id/product_name", product);
        Platform platform = Platform.of(new Machine(root).productName(), fabric);
        assertThat(platform.latencyMicros()).isEqualTo(latency);
        assertThat(platform.protocol()).isEqualTo(protocol);
        assertThat(platform.settings()).hasSize(settings);
    }

    @Test
    void aPlatformLeavesTheUsersSettingsAloneAndMissesItsGpuDirect() {
        Network network = network("p4d.24xlarge", device(nic("a", null)));
        assertThat(network.settings(variables("NCCL_BUFFSIZE=1024", "NCCL_PROTO=LL")))
                .hasToString("{NCCL_P2P_NET_CHUNKSIZE=524288}");
        assertThat(network.warnings()).singleElement().asString().contains("p4d.24xlarge", "this is a test");
    }

    @Test
    void cardsOfDifferentHostsHaveDifferentGuids() throws IOException {
        Set<Long> guids = new HashSet<>();
        for (String boot : List.of("one", "another", "one")) {
            write("proc/sys/kernel/random/boot_id", boot);
            DeviceTable table = new DeviceTable(
                    List.of(device(nic("a", null)), device(nic("b", null))), new Machine(root).hostId(variables()), 0);
            guids.addAll(List.of(table.properties(0).guid(), table.properties(1).guid()));
        }
        assertThat(guids).hasSize(4);
    }

    @Test
    void mergedDevicesOutliveARestartUntilTheirNumbersAreTaken() {
        DeviceTable table = new DeviceTable(List.of(device(nic("a", null)), device(nic("b", null))), "host", 0);
        assertThat(table.merge(List.of(0, 1))).isEqualTo(2);
        table.restart();
        assertThat(table.count()).isEqualTo(2);
        assertThat(table.get(2).name()).isEqualTo("a+b");
        assertThat(table.get(table.merge(List.of(1))).name()).isEqualTo("b");
        assertThat(table.count()).isEqualTo(3);
    }

    @Test
    void efaRailsGoByTheirFunctionOnTheCard() throws IOException {
        write("sys/class/infiniband/rdmap1/node_guid", "1234:5678:0000:0a01");
        write("sys/class/infiniband/rdmap2/node_guid", "1234:5679:0000:0b00");
        assertThat(CardLayout.inEfaOrder(List.of(nic("rdmap1-rdm", null), nic("rdmap2-rdm", null)), new Machine(root)))
                .extracting(Nic::name)
                .containsExactly("rdmap2-rdm", "rdmap1-rdm");
    }
}
