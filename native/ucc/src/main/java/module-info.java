/** The UCC back end, which {@code RINGWAY_BACKEND=ucc} selects. It has no API of its own. */
module dev.ringway.ucc {
    requires static org.jspecify;
    requires dev.ringway;
    requires dev.ringway.natives;

    provides dev.ringway.spi.BackendProvider with
            dev.ringway.ucc.UccProvider;
    provides dev.ringway.internal.spi.InfoProvider with
            dev.ringway.ucc.UccProvider;
}
