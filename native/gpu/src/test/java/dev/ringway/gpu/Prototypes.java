package dev.ringway.gpu;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import dev.ringway.natives.C;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The function declarations of real headers, against which the signatures of bindings are checked. */
public final class Prototypes {
    private static final Pattern DECLARATION = Pattern.compile("extern (.*?)(\\w+) \\((.*)\\);");

    public final Probe probe;

    private final Map<String, List<String>> typesByName = new HashMap<>();

    public Prototypes(Path folder, List<String> options, String... headers) throws IOException {
        Path listing = folder.resolve("prototypes");
        List<String> all = new ArrayList<>(options);
        all.addAll(List.of("-aux-info", listing.toString()));
        Probe.compile(
                Stream.of(headers).map(header -> "#include <" + header + ">\n").collect(Collectors.joining())
                        + "int main(void) {}\n",
                folder.resolve("declarations"),
                all);
        DECLARATION
                .matcher(Files.readString(listing))
                .results()
                .forEach(found -> typesByName.put(
                        found.group(2),
                        Stream.concat(
                                        Stream.of(found.group(1)),
                                        Stream.of(found.group(3).split(", "))
                                                .filter(type -> !type.equals("void") && !type.startsWith("/*")))
                                .toList()));
        probe = new Probe(options, headers);
    }

    /** Returns the options that find the headers of NVIDIA's libraries and of DLPack. */
    public static List<String> nvidiaOptions() {
        Path prefix = Tools.prefix("gpu-headers");
        return List.of("-I" + prefix.resolve("include"), "-I" + prefix.resolve("targets/x86_64-linux/include"));
    }

    /** Has the probe expect a function's result and parameters to have the widths of a signature. */
    public void expect(String name, String signature) {
        FunctionDescriptor descriptor = C.signature(signature);
        List<String> types = typesByName.get(name);
        assertThat(types).as(name).hasSize(1 + descriptor.argumentLayouts().size());
        probe.size(
                types.getFirst() + " /* " + name + " */",
                descriptor.returnLayout().orElseThrow().byteSize());
        for (int i = 1; i < types.size(); i++) {
            probe.size(
                    types.get(i) + " /* " + name + " " + i + " */",
                    descriptor.argumentLayouts().get(i - 1).byteSize());
        }
    }
}
