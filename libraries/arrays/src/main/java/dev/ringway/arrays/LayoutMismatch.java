package dev.ringway.arrays;

/** The error for two layouts that do not fit each other. Its message shows one above the other. */
final class LayoutMismatch {
    private LayoutMismatch() {}

    static IllegalArgumentException of(
            String problem, String firstRole, VectorSpace first, String secondRole, VectorSpace second) {
        String line = "\n  %-" + (Math.max(firstRole.length(), secondRole.length()) + 2) + "s%s";
        boolean otherWorkspace = first.workspace() != second.workspace();
        return new IllegalArgumentException(
                problem + " on rank " + first.workspace().rank()
                        + line.formatted(firstRole + ":", first) + line.formatted(secondRole + ":", second)
                        + (otherWorkspace ? "\nThey belong to different workspaces." : ""));
    }

    /** Throws unless a vector has the layout that it should. */
    static void check(String problem, VectorSpace expected, DistributedVector actual) {
        if (!expected.equals(actual.layout())) {
            throw of(problem, "expected", expected, "found", actual.layout());
        }
    }
}
