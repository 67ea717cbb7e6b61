//! `halmark run` must print and save exactly what `iree-run-module` does, on every device.

#[cfg(target_os = "linux")]
use halmark_tests::stand_in::DEVICES;
use halmark_tests::{Call, Fixture, fixture};

use crate::support::asynchronous;

fn source(name: &str) -> Fixture {
    fixture(&format!("differential/{name}"))
}

fn call(source_name: &str, function: &str) -> Call {
    Call::of(source(source_name), function)
}

fn floats(function: &str) -> Call {
    let program = source("floats")
        .flag("--iree-input-demote-f64-to-f32=false")
        .flag("--iree-llvmgpu-enable-small-float-emulation");
    Call::of(program, function)
}

fn tiled(function: &str) -> Call {
    let program = source("data_tiling")
        .flag("--iree-opt-data-tiling")
        .flag("--iree-llvmcpu-enable-ukernels=all");
    Call::of(program, function)
}

/// Adds 256 KiB of weights, which the compiler stores outside the module's FlatBuffer.
fn large_constant_source() -> Fixture {
    let weights: String = (0..65536_u32)
        .map(|index| format!("{:08X}", index.wrapping_mul(2_654_435_761)))
        .collect();
    Fixture::from_text(&format!(
        r#"func.func @main(%x: tensor<65536xi32>) -> tensor<65536xi32> {{
          %weights = arith.constant dense<"0x{weights}"> : tensor<65536xi32>
          %y = arith.addi %x, %weights : tensor<65536xi32>
          return %y : tensor<65536xi32>
        }}"#
    ))
}

/// Makes a test of each named call on the CPU and one on Vulkan, and of its launches on the stand-ins
/// for CUDA and HIP. Where IREE's own Vulkan runtime fails or is wrong, the case says why in round
/// brackets and is held to IREE's result on the CPU. Square brackets say why IREE runs it on one
/// stand-in only.
macro_rules! cases {
    ($($name:ident $(($exception:ident: $reason:literal))? $([$only:ident: $why:literal])?: $call:expr;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn cpu() {
                $call.assert_same_results();
            }

            stand_in_cases!($call $(, $only)?);
            vulkan_case!($call $(, $exception)?);
        }
    )*};
}

macro_rules! stand_in_cases {
    ($call:expr) => {
        stand_in_cases!($call, cuda);
        stand_in_cases!($call, hip);
    };
    ($call:expr, $device:ident) => {
        #[cfg(target_os = "linux")]
        #[test]
        fn $device() {
            let device = DEVICES.into_iter().find(|it| it.0 == stringify!($device));
            $call.assert_same_launches(device.unwrap());
        }
    };
}

macro_rules! vulkan_case {
    ($call:expr, cpu_only) => {};
    ($call:expr, against_cpu) => {
        #[test]
        fn vulkan() {
            $call.assert_vulkan_matches_cpu();
        }
    };
    ($call:expr) => {
        #[test]
        fn vulkan() {
            $call.assert_same_results_on_vulkan();
        }
    };
}

cases! {
    booleans (against_cpu: "IREE drops a last, partial word"):
        call("integers", "booleans").varied("3x7xi1").varied("3x7xf32").varied("3x7xf32");
    i4_unpacked: call("integers", "unpack_i4").varied("16xi8");
    i4_weights: call("integers", "i4_weights").indices("8xi32", 1000);
    i8_elements (cpu_only: "the compiler's shader takes signed bytes for unsigned"):
        call("integers", "i8").varied("5x13xi8").varied("5x13xi8");
    i16_elements (against_cpu: "IREE drops a last, partial word"):
        call("integers", "i16").varied("37xi16").varied("37xi16");
    i32_elements: call("integers", "i32").varied("2x3x4xi32").indices("2x3x4xi32", 32);
    i64_elements: call("integers", "i64").varied("9xi64").varied("9xi64");
    unsigned_elements: call("integers", "unsigned").varied("12xui8").varied("12xui32");

    f8_elements [hip: "f8 does not compile for CUDA"]:
        floats("f8").varied("16xf8E4M3FN").varied("16xf8E5M2");
    f16_elements: floats("f16").varied("4x9xf16").varied("4x9xf16");
    bf16_elements: floats("bf16").varied("4x9xbf16").varied("4x9xbf16");
    f32_elements: floats("f32").varied("2x3x5xf32").varied("2x3x5xf32");
    f64_elements (cpu_only: "f64 does not compile for Vulkan"):
        floats("f64").varied("11xf64").varied("11xf64");
    complex_elements: floats("complex").varied("6xf32").varied("6xf32");
    extreme_floats (cpu_only: "f64 does not compile for Vulkan"):
        floats("f64")
        .input("11xf64=1 -1 0 -0 inf nan 1e300 1e-7 123456.7 1234567 0.0001")
        .input("11xf64=0 0 1 1 2 1 3 1 1e9 1e9 1e9");
    dispatches_flush_denormals: floats("denormals").varied("512x512xf32").input("512x512xf32=2e-19");
    the_vm_keeps_denormals: floats("denormal_after_dispatch").input("4xf32=1 3e-21 2 3");

    dynamic_shape: call("shapes", "add").varied("7x13xf32").varied("7x13xf32");
    dynamic_matmul: call("shapes", "matmul").varied("131x29xf32").varied("29x77xf32");
    dynamic_reduction: call("shapes", "sum").varied("1001xi32");
    shape_from_data: call("shapes", "prefix").indices("16xi32", 16);
    empty_static_shape [cuda: "IREE refuses empty inputs on HIP"]:
        call("shapes", "empty").input("0x3xf32=");
    empty_dynamic_shape (against_cpu: "IREE refuses empty bindings") [cuda: "IREE refuses empty inputs on HIP"]:
        call("shapes", "add").input("0x5xf32=").input("0x5xf32=");
    empty_reduction (against_cpu: "IREE refuses empty bindings") [cuda: "IREE refuses empty inputs on HIP"]:
        call("shapes", "sum").input("0xi32=");
    scalar_tensors: call("shapes", "rank_zero").varied("f32").varied("f32");
    reshape: call("shapes", "reshape").varied("2x1x3x2x2xi32");

    counted_loop: call("control_flow", "counted_loop").varied("24xf32").input("21");
    loop_of_no_trips: call("control_flow", "counted_loop").varied("24xf32").input("0");
    loop_on_a_device_value (against_cpu: "IREE loses the device"):
        call("control_flow", "while_loop").varied("8xf32");
    branch_taken: call("control_flow", "branch").input("i32=-3").input("i32=2").varied("10xf32");
    branch_not_taken: call("control_flow", "branch").input("i32=2").input("i32=-3").varied("10xf32");
    elements_read_back: call("values", "read_back").varied("5xi8").varied("5xi16").varied("5xi64");
    internal_calls: call("control_flow", "calls").varied("6xi32");

    mutable_globals: call("state", "mutable_globals").varied("4xf32").varied("4xf32");
    dispatch_in_an_initializer: call("state", "initializer").varied("4xi32");
    large_constant: Call::of(large_constant_source(), "main").varied("65536xi32");

    primitives: call("values", "primitives").input("-7").input("90000000000").input("2.5");
    no_device: Call::of(fixture("scalar"), "main").input("40").input("2");
    push_constants: call("values", "push_constants")
        .varied("7xf32").input("-1.25").varied("7xi64").input("-5000000001");
    list_of_numbers: call("values", "list_of_squares").input("5");
    empty_list: call("values", "list_of_squares").input("0");
    list_with_a_tensor (against_cpu: "IREE cannot print it"):
        call("values", "mixed_list").varied("3xf32").input("9");

    inputs_as_results: call("data_movement", "pass_through").varied("5xf32").varied("3xi32");
    fills: call("data_movement", "fills").input("-19088744");
    slices: call("data_movement", "slices").varied("6x10xf32");
    copy_and_update: call("data_movement", "update").varied("6x5xi32").varied("2x5xi32").input("3");
    concat: call("data_movement", "concat").varied("2x3xf32").varied("2x3xf32");
    pad: call("data_movement", "pad").varied("3x4xf32");
    element_stored: call("data_movement", "store_element").varied("6xi32").input("77");
    output_storage: call("data_movement", "output_storage").varied("12xf32").input("&12xf32");
    in_place: call("data_movement", "in_place").varied("12xf32");

    sort: call("kernels", "sort").varied("4x33xf32").varied("4x33xi32");
    scatter: call("kernels", "scatter").varied("40xi32").indices("40x1xi32", 9).varied("9xi32");
    gather: call("kernels", "gather").varied("50x8xf32").indices("13xi32", 50);
    convolution: call("kernels", "convolution").varied("2x33x33x4xf32").varied("3x3x4x16xf32");
    softmax: call("kernels", "softmax").varied("70x100xf32");
    batch_matmul: call("kernels", "batch_matmul").varied("5x200x24xf32").varied("5x24x136xf32");
    concurrent_dispatches: call("kernels", "diamond").varied("192x192xf32").varied("192x192xf32");
    microkernel_f32: tiled("f32").varied("67x45xf32").varied("45x91xf32");
    microkernel_i8 (against_cpu: "IREE drops a last, partial word"):
        tiled("i8").varied("19x45xi8").varied("45x23xi8");

    asynchronous_matmuls: Call::of(asynchronous(fixture("matmul")), "main")
        .varied("64x64xf32").varied("64x64xf32").varied("64x32xf32");
    asynchronous_loop (against_cpu: "IREE loses the device"):
        Call::of(asynchronous(source("control_flow")), "while_loop").varied("8xf32");

    two_devices_in_turn [hip: "IREE waits for ever on a second CUDA device"]:
        Call::of(source("two_devices").devices(2), "round_trip")
        .devices(2).varied("40xf32");
    two_devices_at_once [hip: "IREE waits for ever on a second CUDA device"]:
        Call::of(source("two_devices").devices(2), "fork_and_join")
        .devices(2).varied("40xi32");
    two_devices_asynchronous [hip: "IREE waits for ever on a second CUDA device"]:
        Call::of(asynchronous(source("two_devices").devices(2)), "round_trip")
        .devices(2).varied("40xf32");
}
