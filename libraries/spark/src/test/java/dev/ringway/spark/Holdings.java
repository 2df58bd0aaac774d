package dev.ringway.spark;

import java.io.IOException;
import java.io.Serializable;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a JVM holds that a group might have left behind.
 *
 * @param threads the names of Ringway's threads
 * @param files Ringway's shared files that are open or mapped
 * @param listeners the addresses of its listening sockets, Spark's included, as the kernel writes them
 * @param connections the two ends of each of its other TCP sockets
 */
record Holdings(List<String> threads, List<String> files, Set<String> listeners, List<List<String>> connections)
        implements Serializable {
    private static final Pattern SHARED_FILE = Pattern.compile("/ringway-\\p{XDigit}{16}");

    static Holdings ofThisJvm() throws IOException {
        List<String> descriptors = descriptors();
        Set<String> listeners = new HashSet<>();
        List<List<String>> connections = new ArrayList<>();
        for (Path table : List.of(Path.of("/proc/self/net/tcp"), Path.of("/proc/self/net/tcp6"))) {
            for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
                String[] fields = line.strip().split("\\s+", -1);
                if (descriptors.contains("socket:[" + fields[9] + "]")) {
                    if (fields[3].equals("0A")) {
                        listeners.add(fields[1]);
                    } else {
                        connections.add(List.of(fields[1], fields[2]));
                    }
                }
            }
        }
        return new Holdings(
                Thread.getAllStackTraces().keySet().stream()
                        .map(Thread::getName)
                        .filter(name -> name.startsWith("ringway"))
                        .toList(),
                Stream.concat(descriptors.stream(), Files.readAllLines(Path.of("/proc/self/maps")).stream())
                        .filter(SHARED_FILE.asPredicate())
                        .toList(),
                listeners,
                connections);
    }

    private static List<String> descriptors() throws IOException {
        List<String> targets = new ArrayList<>();
        try (DirectoryStream<Path> links = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path link : links) {
                try {
                    targets.add(Files.readSymbolicLink(link).toString());
                } catch (NoSuchFileException e) {
                    // It was closed meanwhile.
                }
            }
        }
        return targets;
    }
}
