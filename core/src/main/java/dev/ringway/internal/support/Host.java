package dev.ringway.internal.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The machine that a rank runs on.
 *
 * @param id equal for processes that can reach each other's loopback and {@code /proc}
 * @param name for messages
 */
public record Host(String id, String name) {
    public static Host of(Variables variables) {
        String name = read("/proc/sys/kernel/hostname").orElseGet(Host::resolvedName);
        String id = read("/proc/sys/kernel/random/boot_id").orElse(name) + namespace("net") + namespace("pid");
        return new Host(requireNonNullElse(variables.get("RINGWAY_HOST_ID"), id), name);
    }

    /** Returns the CPUs that this process may run on, such as {@code 0-3,8}, or nothing if that is unknown. */
    public static String cpus() {
        return read("/proc/self/status").stream()
                .flatMap(String::lines)
                .filter(line -> line.startsWith("Cpus_allowed_list:"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse("");
    }

    /**
     * Counts the CPUs of such a list. The JVM's own count will not do, as a launcher may have set it to one rank's
     * share.
     */
    public static int countCpus(String cpus) {
        if (cpus.isEmpty()) {
            return Runtime.getRuntime().availableProcessors();
        }
        int count = 0;
        for (String range : cpus.split(",", -1)) {
            String[] ends = range.split("-", -1);
            count += Integer.parseInt(ends[ends.length - 1]) - Integer.parseInt(ends[0]) + 1;
        }
        return count;
    }

    private static Optional<String> read(String file) {
        try {
            return Optional.of(Files.readString(Path.of(file), ISO_8859_1).strip());
        } catch (IOException notLinux) {
            return Optional.empty();
        }
    }

    private static String namespace(String kind) {
        try {
            return " " + Files.readSymbolicLink(Path.of("/proc/self/ns", kind));
        } catch (IOException notLinux) {
            return "";
        }
    }

    private static String resolvedName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException e) {
            return "localhost";
        }
    }
}
