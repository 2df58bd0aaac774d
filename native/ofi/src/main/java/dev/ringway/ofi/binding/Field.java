package dev.ringway.ofi.binding;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.ringway.natives.C;

/**
 * The members of libfabric's structures that Ringway touches. Releases only ever append members, so these offsets hold
 * for all of them, as long as the library allocates what it will free, and the rest is allocated with room to spare.
 */
enum Field {
    INFO_NEXT("fi_info", "next", 0, 8),
    INFO_CAPS("fi_info", "caps", 8, 8),
    INFO_MODE("fi_info", "mode", 16, 8),
    INFO_ADDRESS_FORMAT("fi_info", "addr_format", 24, 4),
    INFO_SOURCE("fi_info", "src_addr", 48, 8),
    INFO_TX("fi_info", "tx_attr", 72, 8),
    INFO_RX("fi_info", "rx_attr", 80, 8),
    INFO_ENDPOINT("fi_info", "ep_attr", 88, 8),
    INFO_DOMAIN("fi_info", "domain_attr", 96, 8),
    INFO_FABRIC("fi_info", "fabric_attr", 104, 8),
    INFO_NIC("fi_info", "nic", 112, 8),
    TX_INJECT_SIZE("fi_tx_attr", "inject_size", 40, 8),
    RX_SIZE("fi_rx_attr", "size", 48, 8),
    ENDPOINT_TYPE("fi_ep_attr", "type", 0, 4),
    ENDPOINT_MAX_BYTES("fi_ep_attr", "max_msg_size", 16, 8),
    ENDPOINT_TAG_FORMAT("fi_ep_attr", "mem_tag_format", 56, 8),
    DOMAIN_NAME("fi_domain_attr", "name", 8, 8),
    DOMAIN_THREADING("fi_domain_attr", "threading", 16, 4),
    DOMAIN_CONTROL_PROGRESS("fi_domain_attr", "control_progress", 20, 4),
    DOMAIN_DATA_PROGRESS("fi_domain_attr", "data_progress", 24, 4),
    DOMAIN_RESOURCES("fi_domain_attr", "resource_mgmt", 28, 4),
    DOMAIN_AV_TYPE("fi_domain_attr", "av_type", 32, 4),
    DOMAIN_MR_MODE("fi_domain_attr", "mr_mode", 36, 4),
    DOMAIN_KEY_SIZE("fi_domain_attr", "mr_key_size", 40, 8),
    DOMAIN_IMMEDIATE_SIZE("fi_domain_attr", "cq_data_size", 48, 8),
    FABRIC_NAME("fi_fabric_attr", "name", 8, 8),
    FABRIC_PROVIDER("fi_fabric_attr", "prov_name", 16, 8),
    NIC_BUS("fid_nic", "bus_attr", 32, 8),
    NIC_LINK("fid_nic", "link_attr", 40, 8),
    BUS_TYPE("fi_bus_attr", "bus_type", 0, 4),
    BUS_DOMAIN("fi_bus_attr", "attr.pci.domain_id", 4, 2),
    BUS_NUMBER("fi_bus_attr", "attr.pci.bus_id", 6, 1),
    BUS_DEVICE("fi_bus_attr", "attr.pci.device_id", 7, 1),
    BUS_FUNCTION("fi_bus_attr", "attr.pci.function_id", 8, 1),
    LINK_SPEED("fi_link_attr", "speed", 16, 8),
    AV_TYPE("fi_av_attr", "type", 0, 4),
    CQ_SIZE("fi_cq_attr", "size", 0, 8),
    CQ_FORMAT("fi_cq_attr", "format", 16, 4),
    ENTRY_CONTEXT("fi_cq_tagged_entry", "op_context", 0, 8),
    ENTRY_FLAGS("fi_cq_tagged_entry", "flags", 8, 8),
    ENTRY_BYTES("fi_cq_tagged_entry", "len", 16, 8),
    ENTRY_IMMEDIATE("fi_cq_tagged_entry", "data", 32, 8),
    ERROR_CONTEXT("fi_cq_err_entry", "op_context", 0, 8),
    ERROR_CODE("fi_cq_err_entry", "err", 56, 4),
    ERROR_PROVIDER_CODE("fi_cq_err_entry", "prov_errno", 60, 4),
    ERROR_DATA("fi_cq_err_entry", "err_data", 64, 8),
    EVENT_CODE("fi_eq_err_entry", "err", 24, 4),
    EVENT_PROVIDER_CODE("fi_eq_err_entry", "prov_errno", 28, 4),
    EVENT_DATA("fi_eq_err_entry", "err_data", 32, 8),
    REQUEST_RANGES("fi_mr_attr", "mr_iov", 0, 8),
    REQUEST_RANGE_COUNT("fi_mr_attr", "iov_count", 8, 8),
    REQUEST_ACCESS("fi_mr_attr", "access", 16, 8),
    REQUEST_KEY("fi_mr_attr", "requested_key", 32, 8),
    REQUEST_INTERFACE("fi_mr_attr", "iface", 64, 4),
    REQUEST_DEVICE("fi_mr_attr", "device.cuda", 72, 4),
    RANGE_START("iovec", "iov_base", 0, 8),
    RANGE_BYTES("iovec", "iov_len", 8, 8),
    DMABUF_FILE("fi_mr_dmabuf", "fd", 0, 4),
    DMABUF_OFFSET("fi_mr_dmabuf", "offset", 8, 8),
    DMABUF_BYTES("fi_mr_dmabuf", "len", 16, 8),
    DMABUF_BASE("fi_mr_dmabuf", "base_addr", 24, 8),
    MR_DESCRIPTOR("fid_mr", "mem_desc", 24, 8),
    MR_KEY("fid_mr", "key", 32, 8);

    /** More than any of these structures takes in any release. */
    static final long ROOM = 256;

    static final long ENTRY_SIZE = 48;

    final String struct;
    final String member;
    final int offset;
    final int bytes;

    Field(String struct, String member, int offset, int bytes) {
        this.struct = struct;
        this.member = member;
        this.offset = offset;
        this.bytes = bytes;
    }

    /** Reads this member of the structure at an address. Only an {@code int} has a sign. */
    long of(long structure) {
        return switch (bytes) {
            case 8 -> C.MEMORY.get(JAVA_LONG, structure + offset);
            case 4 -> C.MEMORY.get(JAVA_INT, structure + offset);
            case 2 -> Short.toUnsignedLong(C.MEMORY.get(JAVA_SHORT, structure + offset));
            default -> Byte.toUnsignedLong(C.MEMORY.get(JAVA_BYTE, structure + offset));
        };
    }

    /** Writes a member of 4 or 8 bytes. */
    void set(long structure, long value) {
        if (bytes == 8) {
            C.MEMORY.set(JAVA_LONG, structure + offset, value);
        } else {
            C.MEMORY.set(JAVA_INT, structure + offset, (int) value);
        }
    }
}
