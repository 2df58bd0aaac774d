package dev.ringway.ofi.binding;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ringway.natives.C;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * libfabric's inline functions, which it does not export. Each reads a table from an object and a function from the
 * table.
 */
enum InlineFunction {
    CLOSE("fid", "ops", 16, "fi_ops", "close", 8),
    BIND("fid", "ops", 16, "fi_ops", "bind", 16),
    CONTROL("fid", "ops", 16, "fi_ops", "control", 24),
    OPEN_DOMAIN("fid_fabric", "ops", 24, "fi_ops_fabric", "domain", 8),
    OPEN_EQ("fid_fabric", "ops", 24, "fi_ops_fabric", "eq_open", 24),
    OPEN_AV("fid_domain", "ops", 24, "fi_ops_domain", "av_open", 8),
    OPEN_CQ("fid_domain", "ops", 24, "fi_ops_domain", "cq_open", 16),
    OPEN_ENDPOINT("fid_domain", "ops", 24, "fi_ops_domain", "endpoint", 24),
    REGISTER("fid_domain", "mr", 32, "fi_ops_mr", "regattr", 24),
    INSERT_ADDRESS("fid_av", "ops", 24, "fi_ops_av", "insert", 8),
    PRINT_ADDRESS("fid_av", "ops", 24, "fi_ops_av", "straddr", 48),
    CANCEL("fid_ep", "ops", 24, "fi_ops_ep", "cancel", 8),
    GET_OPTION("fid_ep", "ops", 24, "fi_ops_ep", "getopt", 16),
    SET_OPTION("fid_ep", "ops", 24, "fi_ops_ep", "setopt", 24),
    GET_NAME("fid_ep", "cm", 32, "fi_ops_cm", "getname", 16),
    RECEIVE("fid_ep", "msg", 40, "fi_ops_msg", "recv", 8),
    SEND("fid_ep", "msg", 40, "fi_ops_msg", "send", 32),
    INJECT("fid_ep", "msg", 40, "fi_ops_msg", "inject", 56),
    SEND_IMMEDIATE("fid_ep", "msg", 40, "fi_ops_msg", "senddata", 64),
    READ("fid_ep", "rma", 48, "fi_ops_rma", "read", 8),
    WRITE_IMMEDIATE("fid_ep", "rma", 48, "fi_ops_rma", "writedata", 64),
    RECEIVE_TAGGED("fid_ep", "tagged", 56, "fi_ops_tagged", "recv", 8),
    SEND_TAGGED("fid_ep", "tagged", 56, "fi_ops_tagged", "send", 32),
    INJECT_TAGGED("fid_ep", "tagged", 56, "fi_ops_tagged", "inject", 56),
    READ_QUEUE("fid_cq", "ops", 24, "fi_ops_cq", "read", 8),
    READ_ERROR("fid_cq", "ops", 24, "fi_ops_cq", "readerr", 24),
    PRINT_ERROR("fid_cq", "ops", 24, "fi_ops_cq", "strerror", 56),
    READ_EVENT("fid_eq", "ops", 24, "fi_ops_eq", "read", 8),
    READ_EVENT_ERROR("fid_eq", "ops", 24, "fi_ops_eq", "readerr", 16),
    PRINT_EVENT_ERROR("fid_eq", "ops", 24, "fi_ops_eq", "strerror", 40);

    final String object;
    final String table;
    final int tableOffset;
    final String tableType;
    final String function;
    final int functionOffset;

    InlineFunction(
            String object, String table, int tableOffset, String tableType, String function, int functionOffset) {
        this.object = object;
        this.table = table;
        this.tableOffset = tableOffset;
        this.tableType = tableType;
        this.function = function;
        this.functionOffset = functionOffset;
    }

    /** Looks the function up. An endpoint's tables may change until it is enabled. */
    Bound of(long target) {
        long functions = C.MEMORY.get(JAVA_LONG, target + tableOffset);
        return new Bound(MemorySegment.ofAddress(C.MEMORY.get(JAVA_LONG, functions + functionOffset)), target);
    }

    /** Calls a function that returns an {@code int}. It is too slow for the data path. */
    int call(long target, long... arguments) {
        long[] all = Arrays.copyOf(arguments, 7);
        return (int) of(target).call(all[0], all[1], all[2], all[3], all[4], all[5], all[6]);
    }

    /** A function, and the object that is its first argument. */
    record Bound(MemorySegment function, long target) {
        // Every argument is an integer or a pointer, and on 64-bit Linux a function ignores those beyond its own.
        // So one handle serves all, which the JVM links and compiles once.
        private static final MethodHandle CALL = C.indirect("l(llll llll l)");

        long call(long a, long b, long c, long d, long e, long f, long g) {
            return call(a, b, c, d, e, f, g, 0);
        }

        long call(long a, long b, long c, long d, long e, long f, long g, long h) {
            try {
                return (long) CALL.invokeExact(function, target, a, b, c, d, e, f, g, h);
            } catch (Throwable thrown) {
                throw C.rethrow(thrown);
            }
        }
    }
}
