/** The {@code ringway} command. It exports nothing. */
module dev.ringway.cli {
    requires static org.jspecify;
    requires dev.ringway;
    requires dev.ringway.gpu;
    requires info.picocli;
    requires java.management;
    requires jdk.compiler;
    requires jdk.unsupported;

    opens dev.ringway.cli to
            info.picocli;

    uses dev.ringway.internal.spi.InfoProvider;
}
