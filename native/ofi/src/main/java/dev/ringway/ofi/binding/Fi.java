package dev.ringway.ofi.binding;

/** libfabric's constants, named as in its headers less the prefix {@code FI_}. */
final class Fi {
    // Capabilities, and the flags of bindings and registrations.
    static final long MSG = 1L << 1;
    static final long RMA = 1L << 2;
    static final long TAGGED = 1L << 3;
    static final long READ = 1L << 8;
    static final long WRITE = 1L << 9;
    static final long RECV = 1L << 10;
    static final long SEND = 1L << 11;
    static final long REMOTE_READ = 1L << 12;
    static final long REMOTE_WRITE = 1L << 13;
    static final long REMOTE_CQ_DATA = 1L << 17;
    static final long HMEM = 1L << 47;

    // These are the modes that a provider may demand of its caller.
    static final long CONTEXT2 = 1L << 52;
    static final long CONTEXT = 1L << 59;
    static final int MR_LOCAL = 1 << 2;
    static final int MR_RAW = 1 << 3;
    static final int MR_VIRT_ADDR = 1 << 4;
    static final int MR_ALLOCATED = 1 << 5;
    static final int MR_PROV_KEY = 1 << 6;
    static final int MR_MMU_NOTIFY = 1 << 7;
    static final int MR_RMA_EVENT = 1 << 8;
    static final int MR_ENDPOINT = 1 << 9;
    static final int MR_HMEM = 1 << 10;

    static final int EP_RDM = 3;
    static final int THREAD_SAFE = 1;
    static final int THREAD_DOMAIN = 3;
    static final int PROGRESS_MANUAL = 2;
    static final int RM_ENABLED = 2;
    static final int AV_TABLE = 2;
    static final int CQ_FORMAT_TAGGED = 4;
    static final int ENABLE = 6;
    static final int BUS_PCI = 1;
    static final int SOCKADDR_IN = 2;
    static final int SOCKADDR_IN6 = 3;
    static final int OPT_ENDPOINT = 0;
    static final int HMEM_SYSTEM = 0;
    static final int HMEM_CUDA = 1;
    static final int HMEM_ROCR = 2;
    static final long ADDR_UNSPEC = -1;

    static final int EAGAIN = 11;
    static final int ENODATA = 61;
    static final int ENOPROTOOPT = 92;
    static final int EOPNOTSUPP = 95;
    static final int ECONNABORTED = 103;
    static final int ECONNRESET = 104;
    static final int ENOTCONN = 107;
    static final int ESHUTDOWN = 108;
    static final int ETIMEDOUT = 110;
    static final int ECONNREFUSED = 111;
    static final int EHOSTDOWN = 112;
    static final int EHOSTUNREACH = 113;
    static final int EREMOTEIO = 121;
    static final int ECANCELED = 125;
    static final int EAVAIL = 259;
    static final int ENOKEY = 266;

    private Fi() {}

    /** The constants that are missing from the headers of libfabric 1.17. */
    static final class Later {
        /** From 1.18. */
        static final int OPT_CUDA_API_PERMITTED = 10;

        /** From 1.20. */
        static final long MR_DMABUF = 1L << 40;

        /** From 1.21. */
        static final int OPT_SHARED_MEMORY_PERMITTED = 11;

        /** EFA's own options are counted from here, in {@code fi_ext.h}. */
        private static final int OPT_EFA = -(0xefa << 16);

        static final int OPT_EFA_EMULATED_WRITE = OPT_EFA + 2;
        static final int OPT_EFA_SENDRECV_IN_ORDER_ALIGNED_128_BYTES = OPT_EFA + 5;
        static final int OPT_EFA_WRITE_IN_ORDER_ALIGNED_128_BYTES = OPT_EFA + 6;

        private Later() {}
    }
}
