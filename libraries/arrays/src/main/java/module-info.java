/** Distributed arrays, linear operators and solvers. Start at {@link dev.ringway.arrays.Workspace}. */
module dev.ringway.arrays {
    requires static org.jspecify;
    requires transitive dev.ringway;
    requires transitive dev.ringway.gpu;
    requires dev.ringway.natives;
    requires java.desktop;
    requires JLargeArrays;
    requires JTransforms;
    requires static jdk.incubator.vector;

    exports dev.ringway.arrays;
}
