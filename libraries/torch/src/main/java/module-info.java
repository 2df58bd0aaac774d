/** The Java side of the PyTorch process group, and the way for a Java rank to join one. */
module dev.ringway.torch {
    requires static org.jspecify;
    requires transitive dev.ringway;
    requires dev.ringway.gpu;

    exports dev.ringway.torch;
}
