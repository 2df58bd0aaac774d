/** The network plugin for NCCL and RCCL. It has no API: {@code NCCL_NET_PLUGIN=ringway} turns it on. */
module dev.ringway.ncclnet {
    requires static org.jspecify;
    requires dev.ringway;
    requires dev.ringway.natives;
    requires dev.ringway.ofi;

    provides dev.ringway.internal.spi.InfoProvider with
            dev.ringway.ncclnet.PluginInfo;
}
