package dev.ringway.arrays;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ringway.DataType;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Works out the two sides of a block matrix from all ranks' blocks. Every rank sees every block's type and shape, so
 * all find the same layouts or throw the same error.
 */
final class BlockLayouts {
    private static final String UNFIT = "unfit";

    private record Part(DataType type, List<Long> shape) {
        static Part parse(String text) {
            List<String> words = List.of(text.split(" ", -1));
            return new Part(
                    DataType.valueOf(words.getFirst()),
                    words.stream().skip(1).map(Long::valueOf).toList());
        }

        long count() {
            return shape.stream().reduce(1L, (a, b) -> a * b);
        }

        List<Long> slice() {
            return shape.subList(Math.min(1, shape.size()), shape.size());
        }
    }

    private final Workspace workspace;

    /** For each rank, a line for each block with its domain and its range. */
    private final List<List<String>> byRank;

    /** Shares the blocks' descriptions. Collective. */
    BlockLayouts(Workspace workspace, List<LinearOperator> blocks) {
        this.workspace = workspace;
        byte[] own = blocks.stream()
                .map(block -> describe(block.domain()) + ";" + describe(block.range()))
                .collect(Collectors.joining("\n"))
                .getBytes(US_ASCII);
        this.byRank = workspace.fromEachRank(own).stream()
                .map(bytes -> new String(bytes, US_ASCII).lines().toList())
                .toList();
        for (int rank = 0; rank < byRank.size(); rank++) {
            if (byRank.get(rank).stream().anyMatch(line -> line.contains(UNFIT))) {
                throw new IllegalArgumentException(
                        "a block of rank " + rank + " does not work on plain arrays in workspace.local()");
            }
        }
        if (byRank.stream().allMatch(List::isEmpty)) {
            throw new IllegalArgumentException("no rank has a block, so the layouts cannot be worked out");
        }
    }

    private String describe(VectorSpace side) {
        return side instanceof Layout layout && LocalBlocks.isLocalTo(layout, workspace)
                ? layout.type()
                        + Arrays.stream(layout.shape())
                                .mapToObj(extent -> " " + extent)
                                .collect(Collectors.joining())
                : UNFIT;
    }

    Layout domain(boolean shared) {
        return side(line -> line.substring(0, line.indexOf(';')), shared, "domains");
    }

    Layout range(boolean shared) {
        return side(line -> line.substring(line.indexOf(';') + 1), shared, "ranges");
    }

    private Layout side(Function<String, String> half, boolean shared, String name) {
        List<List<Part>> parts = byRank.stream()
                .map(lines -> lines.stream().map(half).map(Part::parse).toList())
                .toList();
        List<Part> all = parts.stream().flatMap(List::stream).toList();
        Part first = all.getFirst();
        // Real blocks may stand beside complex ones of their precision.
        DataType type = all.stream()
                .map(Part::type)
                .filter(DataType::isComplex)
                .findFirst()
                .orElse(first.type);
        DataType real = Layout.replicated(workspace, type).real().type();
        for (Part part : all) {
            if (part.type != type && part.type != real || shared && part.count() != first.count()) {
                throw new IllegalArgumentException("the blocks' " + name + " do not fit each other: one is "
                        + first.type + " " + first.shape + " and another " + part.type + " " + part.shape);
            }
        }
        long[] shape = first.shape.stream().mapToLong(Long::longValue).toArray();
        if (shared) {
            return Layout.replicated(workspace, type, shape);
        }
        boolean stacks = all.stream()
                .allMatch(part -> !part.shape.isEmpty() && part.slice().equals(first.slice()));
        long[] sizes = parts.stream()
                .mapToLong(own -> own.stream()
                        .mapToLong(part -> stacks ? part.shape.getFirst() : part.count())
                        .sum())
                .toArray();
        long[] whole = stacks ? shape : new long[1];
        whole[0] = Arrays.stream(sizes).sum();
        return Layout.replicated(workspace, type, whole).scatteredOn(0, sizes);
    }
}
