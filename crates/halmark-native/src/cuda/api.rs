//! The drivers' calls and constants. `cargo xtask headers` holds each line to the vendors' headers.
//!
//! Where a line has two names, the first is CUDA's and the second is HIP's. A handle is a `usize`,
//! and an address on the device a `u64`.

#![allow(unsafe_code, reason = "the drivers are C libraries")]

use libloading::Library;
use std::ffi::{c_char, c_void};

/// Called by the driver when a stream gets there, with the stream, its status and the caller's data.
pub(super) type Callback = extern "C" fn(usize, i32, *mut c_void);

macro_rules! calls {
    ($($table:ident { $($field:ident: $($symbol:ident)|+ ($($argument:ty),*) -> $result:ty;)+ })+) => {$(
        pub(super) struct $table {
            $(pub(super) $field: unsafe extern "C" fn($($argument),*) -> $result,)+
        }

        impl $table {
            /// Takes the names at `column`. The library must be the vendor's, and stay loaded.
            pub(super) unsafe fn load(library: &'static Library, column: usize) -> Result<Self, libloading::Error> {
                // SAFETY: The vendors' headers give these signatures.
                unsafe { Ok(Self { $($field: *library.get([$(stringify!($symbol)),+][column].as_bytes())?,)+ }) }
            }
        }
    )+};
}

calls! {
    Shared {
        init: cuInit | hipInit (u32) -> i32;
        version: cuDriverGetVersion | hipRuntimeGetVersion (*mut i32) -> i32;
        device_count: cuDeviceGetCount | hipGetDeviceCount (*mut i32) -> i32;
        device: cuDeviceGet | hipDeviceGet (*mut i32, i32) -> i32;
        name: cuDeviceGetName | hipDeviceGetName (*mut c_char, i32, i32) -> i32;
        bus_id: cuDeviceGetPCIBusId | hipDeviceGetPCIBusId (*mut c_char, i32, i32) -> i32;
        uuid: cuDeviceGetUuid_v2 | hipDeviceGetUuid (*mut [u8; 16], i32) -> i32;
        attribute: cuDeviceGetAttribute | hipDeviceGetAttribute (*mut i32, i32, i32) -> i32;
        total_memory: cuDeviceTotalMem_v2 | hipDeviceTotalMem (*mut usize, i32) -> i32;
        retain_context: cuDevicePrimaryCtxRetain | hipDevicePrimaryCtxRetain (*mut usize, i32) -> i32;
        set_context: cuCtxSetCurrent | hipCtxSetCurrent (usize) -> i32;
        allocate: cuMemAlloc_v2 | hipMalloc (*mut u64, usize) -> i32;
        free: cuMemFree_v2 | hipFree (u64) -> i32;
        allocate_pinned: cuMemHostAlloc | hipHostMalloc (*mut u64, usize, u32) -> i32;
        free_pinned: cuMemFreeHost | hipHostFree (u64) -> i32;
        fill_8: cuMemsetD8Async | hipMemsetD8Async (u64, u8, usize, usize) -> i32;
        fill_16: cuMemsetD16Async | hipMemsetD16Async (u64, u16, usize, usize) -> i32;
        fill_32: cuMemsetD32Async | hipMemsetD32Async (u64, u32, usize, usize) -> i32;
        load: cuModuleLoadDataEx | hipModuleLoadDataEx (*mut usize, *const c_void, u32, *mut i32, *mut usize) -> i32;
        unload: cuModuleUnload | hipModuleUnload (usize) -> i32;
        function: cuModuleGetFunction | hipModuleGetFunction (*mut usize, usize, *const c_char) -> i32;
        launch: cuLaunchKernel | hipModuleLaunchKernel (usize, u32, u32, u32, u32, u32, u32, u32, usize, *mut usize, *mut usize) -> i32;
        create_stream: cuStreamCreate | hipStreamCreateWithFlags (*mut usize, u32) -> i32;
        destroy_stream: cuStreamDestroy_v2 | hipStreamDestroy (usize) -> i32;
        add_callback: cuStreamAddCallback | hipStreamAddCallback (usize, Callback, *mut c_void, u32) -> i32;
        wait_for_stream: cuStreamSynchronize | hipStreamSynchronize (usize) -> i32;
        create_event: cuEventCreate | hipEventCreateWithFlags (*mut usize, u32) -> i32;
        destroy_event: cuEventDestroy_v2 | hipEventDestroy (usize) -> i32;
        record_event: cuEventRecord | hipEventRecord (usize, usize) -> i32;
        query_event: cuEventQuery | hipEventQuery (usize) -> i32;
        elapsed_ms: cuEventElapsedTime | hipEventElapsedTime (*mut f32, usize, usize) -> i32;
    }
    CudaOnly {
        error_name: cuGetErrorName (i32, *mut *const c_char) -> i32;
        copy: cuMemcpyAsync (u64, u64, usize, usize) -> i32;
        reach_peer: cuCtxEnablePeerAccess (usize, u32) -> i32;
        set_attribute: cuFuncSetAttribute (usize, i32, i32) -> i32;
    }
    HipOnly {
        error_name: hipGetErrorName (i32) -> *const c_char;
        copy: hipMemcpyAsync (u64, u64, usize, i32, usize) -> i32;
        reach_peer: hipDeviceEnablePeerAccess (i32, u32) -> i32;
        properties: hipGetDeviceProperties (*mut [u64; 99], i32) -> i32;
    }
    Nvml {
        init: nvmlInit_v2 () -> i32;
        device: nvmlDeviceGetHandleByPciBusId_v2 (*const c_char, *mut usize) -> i32;
        clock_mhz: nvmlDeviceGetClockInfo (usize, i32, *mut u32) -> i32;
        clock_reasons: nvmlDeviceGetCurrentClocksThrottleReasons (usize, *mut u64) -> i32;
    }
}

/// Declares constants. Their names in the vendors' headers are unused here, and serve only the
/// check against those headers. A pair of values is indexed by vendor.
macro_rules! constants {
    ($($name:ident: $type:ty = $value:expr, $($in_header:literal)|+;)+) => {
        $(pub(super) const $name: $type = $value;)+
    };
}

constants! {
    OUT_OF_MEMORY: i32 = 2, "CUDA_ERROR_OUT_OF_MEMORY" | "hipErrorOutOfMemory";
    NO_DEVICE: i32 = 100, "CUDA_ERROR_NO_DEVICE" | "hipErrorNoDevice";
    BAD_MEMORY: i32 = 214, "CUDA_ERROR_ECC_UNCORRECTABLE" | "hipErrorECCNotCorrectable";
    NOT_READY: i32 = 600, "CUDA_ERROR_NOT_READY" | "hipErrorNotReady";
    ILLEGAL_ADDRESS: i32 = 700, "CUDA_ERROR_ILLEGAL_ADDRESS" | "hipErrorIllegalAddress";
    OUT_OF_RESOURCES: i32 = 701, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES" | "hipErrorLaunchOutOfResources";
    WATCHDOG: i32 = 702, "CUDA_ERROR_LAUNCH_TIMEOUT" | "hipErrorLaunchTimeOut";
    PEER_IS_REACHED: i32 = 704, "CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED" | "hipErrorPeerAccessAlreadyEnabled";
    FIRST_TRAP: i32 = 714, "CUDA_ERROR_HARDWARE_STACK_ERROR";
    LAST_TRAP: i32 = 719, "CUDA_ERROR_LAUNCH_FAILED" | "hipErrorLaunchFailure";

    NON_BLOCKING: u32 = 1, "CU_STREAM_NON_BLOCKING" | "hipStreamNonBlocking";
    UNTIMED: u32 = 2, "CU_EVENT_DISABLE_TIMING" | "hipEventDisableTiming";
    NO_SYSTEM_FENCE: u32 = 0x20000000, "hipEventDisableSystemFence";
    ANY_DIRECTION: i32 = 4, "hipMemcpyDefault";
    ERROR_LOG: i32 = 5, "CU_JIT_ERROR_LOG_BUFFER";
    ERROR_LOG_BYTES: i32 = 6, "CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES";
    MOST_SHARED_BYTES: i32 = 8, "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES";
    CHIP_NAME_OFFSET: usize = 396, "offsetof(hipDeviceProp_tR0000, gcnArchName)";

    GRID_X: [i32; 2] = [5, 29], "CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X" | "hipDeviceAttributeMaxGridDimX";
    GRID_Y: [i32; 2] = [6, 30], "CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y" | "hipDeviceAttributeMaxGridDimY";
    GRID_Z: [i32; 2] = [7, 31], "CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z" | "hipDeviceAttributeMaxGridDimZ";
    BLOCK_THREADS: [i32; 2] = [1, 56], "CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK" | "hipDeviceAttributeMaxThreadsPerBlock";
    SHARED_BYTES: [i32; 2] = [97, 74], "CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN" | "hipDeviceAttributeMaxSharedMemoryPerBlock";
    L2_BYTES: [i32; 2] = [38, 19], "CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE" | "hipDeviceAttributeL2CacheSize";
    CLOCK_KHZ: [i32; 2] = [13, 5], "CU_DEVICE_ATTRIBUTE_CLOCK_RATE" | "hipDeviceAttributeClockRate";
    MULTIPROCESSORS: [i32; 2] = [16, 63], "CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT" | "hipDeviceAttributeMultiprocessorCount";
    MAJOR: [i32; 2] = [75, 23], "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR" | "hipDeviceAttributeComputeCapabilityMajor";
    MINOR: [i32; 2] = [76, 61], "CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR" | "hipDeviceAttributeComputeCapabilityMinor";

    CORE_CLOCK: i32 = 1, "NVML_CLOCK_SM";
    SLOWED_FOR_POWER: u64 = 0x84, "nvmlClocksEventReasonSwPowerCap + nvmlClocksThrottleReasonHwPowerBrakeSlowdown";
    SLOWED_FOR_HEAT: u64 = 0x60, "nvmlClocksEventReasonSwThermalSlowdown + nvmlClocksThrottleReasonHwThermalSlowdown";
    SLOWED_BY_HARDWARE: u64 = 0x8, "nvmlClocksThrottleReasonHwSlowdown";
}

/// The first of `names` that loads. It stays loaded, since a driver starts threads of its own.
pub(super) fn library(names: &[&str]) -> Result<&'static Library, String> {
    let mut causes = Vec::new();
    for name in names {
        // SAFETY: The system finds a driver under this name, and its initializers are sound.
        match unsafe { Library::new(name) } {
            Ok(library) => return Ok(Box::leak(Box::new(library))),
            Err(error) => causes.push(error.to_string()),
        }
    }
    // Prefer the error of a library that exists but lacks a dependency, since it tells more.
    let telling = causes
        .iter()
        .zip(names)
        .find(|(cause, name)| !cause.starts_with(**name));
    Err(telling.map_or(&causes[0], |it| it.0).clone())
}
