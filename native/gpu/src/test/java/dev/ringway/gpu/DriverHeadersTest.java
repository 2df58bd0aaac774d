package dev.ringway.gpu;

import dev.ringway.DataType;
import dev.ringway.harness.Probe;
import dev.ringway.harness.Tools;
import dev.ringway.natives.Struct;
import dev.ringway.spi.Accelerator.Platform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The driver's functions and constants, and DLPack's structures, against the vendors' headers. */
class DriverHeadersTest {
    @TempDir
    Path folder;

    @Test
    void cuda() throws IOException {
        declared(Platform.CUDA, Prototypes.nvidiaOptions(), "cuda.h")
                .value("CUDA_ERROR_OUT_OF_MEMORY", DriverFunction.OUT_OF_MEMORY)
                .value("CUDA_ERROR_NOT_READY", DriverFunction.NOT_READY)
                .value("CU_STREAM_NON_BLOCKING", DriverFunction.STREAM_NON_BLOCKING)
                .value("CU_EVENT_DISABLE_TIMING", DriverFunction.EVENT_DISABLE_TIMING)
                .value("CU_MEMHOSTALLOC_PORTABLE", DriverFunction.HOST_PORTABLE)
                .value("CU_STREAM_CAPTURE_MODE_RELAXED", DriverFunction.CAPTURE_RELAXED)
                .value("CU_STREAM_CAPTURE_STATUS_NONE", 0)
                .value("CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL", DriverFunction.POINTER_DEVICE_ORDINAL)
                .value("CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT", DriverFunction.Attribute.MULTIPROCESSORS.cuda)
                .value("CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR", DriverFunction.Attribute.MAJOR.cuda)
                .value("CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR", DriverFunction.Attribute.MINOR.cuda)
                .check(folder);
    }

    @Test
    void hip() throws IOException {
        Tools.require(Files.exists(Path.of("/usr/include/hip/hip_runtime_api.h")), "libamdhip64-dev is not installed");
        declared(Platform.HIP, List.of("-D__HIP_PLATFORM_AMD__"), "hip/hip_runtime_api.h")
                .value("hipErrorOutOfMemory", DriverFunction.OUT_OF_MEMORY)
                .value("hipErrorNotReady", DriverFunction.NOT_READY)
                .value("hipStreamNonBlocking", DriverFunction.STREAM_NON_BLOCKING)
                .value("hipEventDisableTiming", DriverFunction.EVENT_DISABLE_TIMING)
                .value("hipHostMallocPortable", DriverFunction.HOST_PORTABLE)
                .value("hipStreamCaptureModeRelaxed", DriverFunction.CAPTURE_RELAXED)
                .value("hipStreamCaptureStatusNone", 0)
                .offset("hipDeviceProp_t", "gcnArchName", DriverFunction.HIP_ARCHITECTURE_AT)
                .value("hipMemcpyDefault", DriverFunction.HIP_COPY_DEFAULT)
                .value("HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL", DriverFunction.POINTER_DEVICE_ORDINAL)
                .value("hipDeviceAttributeMultiprocessorCount", DriverFunction.Attribute.MULTIPROCESSORS.hip)
                .value("hipDeviceAttributeComputeCapabilityMajor", DriverFunction.Attribute.MAJOR.hip)
                .value("hipDeviceAttributeComputeCapabilityMinor", DriverFunction.Attribute.MINOR.hip)
                .check(folder);
    }

    private Probe declared(Platform platform, List<String> options, String header) throws IOException {
        Prototypes prototypes = new Prototypes(folder, options, header);
        Stream.of(DriverFunction.values())
                .filter(entry -> entry.symbol(platform) != null)
                .forEach(entry -> prototypes.expect(entry.symbol(platform), entry.signature));
        return prototypes.probe;
    }

    @Test
    void dlpack() {
        Struct versioned = Dlpack.layoutOf(Dlpack.Form.VERSIONED);
        Struct legacy = Dlpack.layoutOf(Dlpack.Form.LEGACY);
        new Probe(Prototypes.nvidiaOptions(), "dlpack/dlpack.h")
                .struct("struct DLManagedTensorVersioned", versioned.size(), versioned.offsets())
                .struct("DLManagedTensor", legacy.size(), legacy.offsets())
                .value("kDLCUDA", Dlpack.CUDA)
                .value("kDLROCM", Dlpack.ROCM)
                .value("DLPACK_FLAG_BITMASK_READ_ONLY", Dlpack.READ_ONLY)
                .value("kDLInt", Dlpack.codeOf(DataType.INT16))
                .value("kDLUInt", Dlpack.codeOf(DataType.UINT64))
                .value("kDLFloat", Dlpack.codeOf(DataType.FLOAT16))
                .value("kDLBfloat", Dlpack.codeOf(DataType.BFLOAT16))
                .value("kDLComplex", Dlpack.codeOf(DataType.COMPLEX64))
                .value("kDLBool", Dlpack.codeOf(DataType.BOOL))
                .value("kDLFloat8_e4m3fn", Dlpack.codeOf(DataType.FLOAT8_E4M3))
                .value("kDLFloat8_e5m2", Dlpack.codeOf(DataType.FLOAT8_E5M2))
                .check(folder);
    }
}
