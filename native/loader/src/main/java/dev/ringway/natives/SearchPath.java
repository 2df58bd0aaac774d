package dev.ringway.natives;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The folders that may hold a library, in order: {@code RINGWAY_LIBRARY_PATH}, pip's wheels in the active Python
 * environment, the active conda environment, and the product's own homes.
 */
record SearchPath(List<String> wheels, List<String> homes) {
    /** Some folders, and how an error message describes them. */
    record Place(String description, List<Path> folders) {}

    List<Place> places(Function<String, @Nullable String> variables) {
        List<Place> places = new ArrayList<>();
        places.add(place("RINGWAY_LIBRARY_PATH", variables, Stream::of));
        if (!wheels.isEmpty()) {
            List<Path> sites = sitePackages(variables);
            places.add(new Place(
                    "pip's wheels in " + (sites.isEmpty() ? "no Python environment" : join(sites)),
                    sites.stream()
                            .flatMap(site -> wheels.stream().flatMap(wheel -> foldersOf(site, wheel)))
                            .toList()));
        }
        places.add(place("CONDA_PREFIX", variables, SearchPath::libraryFolders));
        for (String home : homes) {
            places.add(
                    home.startsWith("/")
                            ? new Place(home, libraryFolders(Path.of(home)).toList())
                            : place(home, variables, SearchPath::libraryFolders));
        }
        return places;
    }

    /** Returns the folders of a wheel, whose first name may end in {@code *}, as AMD's name a family of GPUs. */
    private static Stream<Path> foldersOf(Path site, String wheel) {
        String[] parts = wheel.split("\\*/", 2);
        return parts.length == 1
                ? Stream.of(site.resolve(wheel))
                : entriesOf(site, parts[0]).sorted().map(entry -> entry.resolve(parts[1]));
    }

    private static Stream<Path> entriesOf(Path folder, String prefix) {
        try (Stream<Path> entries = Files.list(folder)) {
            return entries.filter(entry -> entry.getFileName().toString().startsWith(prefix)).toList().stream();
        } catch (IOException noSuchFolder) {
            return Stream.empty();
        }
    }

    private static Place place(
            String variable, Function<String, @Nullable String> variables, Function<Path, Stream<Path>> folders) {
        List<Path> paths = paths(variables.apply(variable)).toList();
        return new Place(
                variable + (paths.isEmpty() ? " (unset)" : "=" + join(paths)),
                paths.stream().flatMap(folders).toList());
    }

    private static Stream<Path> libraryFolders(Path prefix) {
        return Stream.of(prefix.resolve("lib"), prefix.resolve("lib64"));
    }

    /** Finds where Python would look for packages, without paying for starting it. */
    private static List<Path> sitePackages(Function<String, @Nullable String> variables) {
        Optional<Path> active = Stream.concat(
                        paths(variables.apply("VIRTUAL_ENV")), paths(variables.apply("CONDA_PREFIX")))
                .findFirst();
        Stream<Path> prefixes = active.map(Stream::of)
                .orElseGet(() -> Stream.concat(
                        paths(variables.apply("HOME")).map(home -> home.resolve(".local")),
                        interpreterPrefixes(variables.apply("PATH"))));
        return Stream.concat(paths(variables.apply("PYTHONPATH")), prefixes.flatMap(SearchPath::sitesUnder))
                .filter(Files::isDirectory)
                .distinct()
                .toList();
    }

    private static Stream<Path> interpreterPrefixes(@Nullable String path) {
        return paths(path)
                .filter(folder -> Files.isExecutable(folder.resolve("python3")))
                .limit(1)
                // Debian's /usr/bin/python3 has pip install under /usr/local.
                .flatMap(bin ->
                        Stream.of(bin.resolveSibling("local"), bin.resolve("..").normalize()));
    }

    private static Stream<Path> sitesUnder(Path prefix) {
        return entriesOf(prefix.resolve("lib"), "python3")
                .sorted(Comparator.reverseOrder())
                .flatMap(python -> Stream.of(python.resolve("site-packages"), python.resolve("dist-packages")));
    }

    private static Stream<Path> paths(@Nullable String list) {
        return list == null
                ? Stream.empty()
                : Arrays.stream(list.split(":"))
                        .filter(part -> !part.isBlank())
                        .map(part -> Path.of(part).toAbsolutePath());
    }

    private static String join(List<Path> paths) {
        return paths.stream().map(Path::toString).collect(Collectors.joining(":"));
    }
}
