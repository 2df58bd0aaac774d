/** The engine's transport over libfabric. It has no API: {@code RINGWAY_TRANSPORT=ofi} turns it on. */
module dev.ringway.ofi {
    requires static org.jspecify;
    requires dev.ringway;
    requires dev.ringway.natives;

    exports dev.ringway.ofi.binding to
            dev.ringway.ncclnet;
    exports dev.ringway.ofi.connection to
            dev.ringway.ncclnet;

    provides dev.ringway.internal.spi.InfoProvider with
            dev.ringway.ofi.transport.OfiInfo;
    provides dev.ringway.internal.spi.TransportProvider with
            dev.ringway.ofi.transport.OfiProvider;
}
