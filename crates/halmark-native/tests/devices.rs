//! Vulkan on the machine's own driver, and CUDA and HIP on their stand-ins.

#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "the tests trust their own kernels")]

use halmark_hal::{
    CommandRecorder, Device, DeviceInfo, DeviceKind, Dispatch, ErrorKind, Executable,
    ExecutableSource, Result, Submission, TimingMethod, Workgroups, conformance,
};
use halmark_native::{Options, VULKAN_FORMAT, Vendor};
use halmark_tests::{Tool, stand_in, workspace};

fn vulkan() -> Device {
    let listing = Tool::RunModule
        .invoke()
        .arg("--list_devices=vulkan")
        .with_vulkan()
        .run();
    let mut adapter = DeviceInfo::new("vulkan://0", DeviceKind::Gpu, TimingMethod::HostRoundTrip);
    adapter.lasting_name = listing.stdout.lines().next().map(Into::into);
    // SAFETY: The kernels are valid.
    let device = unsafe { halmark_native::open_vulkan_trusting(&adapter, &Options::default()) };
    device
        .unwrap()
        .expect("IREE lists only adapters with Vulkan 1.3")
}

/// The executable that IREE's compiler wraps a fixture's SPIR-V in.
fn executable(fixture: &str) -> Vec<u8> {
    let source = workspace::root().join(format!("tests/fixtures/{fixture}.mlir"));
    let flags = [
        "--compile-from=executable-targets",
        "--compile-to=hal",
        "--iree-hal-target-device=vulkan",
    ];
    let text = Tool::Compile
        .invoke()
        .arg(source)
        .args(flags)
        .run()
        .success()
        .stdout
        .clone();
    let digits = text
        .split('"')
        .find_map(|it| it.strip_prefix("0x"))
        .unwrap();
    Vec::from_iter(
        (0..digits.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(&digits[at..][..2], 16).unwrap()),
    )
}

fn load(device: &Device, executable: &[u8]) -> Result<Executable> {
    device.load_executable(&ExecutableSource::new(VULKAN_FORMAT, executable))
}

fn on_stand_in(vendor: Vendor, index: usize) -> Device {
    // SAFETY: The libraries are ours, and no kernel runs.
    unsafe {
        for (name, _) in stand_in::LIBRARIES {
            // Once it is loaded, the system finds it by its bare name.
            std::mem::forget(
                libloading::Library::new(stand_in::folder().unwrap().join(name)).unwrap(),
            );
        }
        vendor
            .open_trusting(&format!("{}://{index}", vendor.name()), &Options::default())
            .unwrap()
    }
}

#[test]
fn the_vulkan_device_conforms() {
    let counter = executable("spirv_counter");
    conformance::check(|| {
        let device = vulkan();
        let kernel = load(&device, &counter).unwrap();
        (device, Some(kernel))
    });
}

#[test]
fn cuda_and_hip_conform_as_far_as_no_kernel_is_needed() {
    for vendor in [Vendor::Cuda, Vendor::Hip] {
        conformance::check(|| (on_stand_in(vendor, 1), None));
    }
}

#[test]
fn one_vendors_gpus_copy_from_each_other_and_no_others_do() {
    let source = on_stand_in(Vendor::Cuda, 0).upload(&[1, 2, 3]).unwrap();
    let copy_on = |device: Device| {
        let (target, mut recorder, mut bytes) =
            (device.allocate(3)?, CommandRecorder::new(), [0; 3]);
        recorder.copy(source.whole().into(), target.whole().into())?;
        device.submit(Submission::new(&device.create_command_buffer(recorder)?))?;
        device.read(&target, 0, &mut bytes).map(|()| bytes)
    };
    assert_eq!(copy_on(on_stand_in(Vendor::Cuda, 1)).unwrap(), [1, 2, 3]);
    for device in [on_stand_in(Vendor::Hip, 0), vulkan()] {
        assert_eq!(copy_on(device).unwrap_err().kind(), ErrorKind::InvalidUse);
    }
}

#[test]
fn cooperative_matrices_multiply_or_their_lack_is_named() {
    let device = vulkan();
    let kernel = load(&device, &executable("spirv_matrix"));
    if !device
        .info()
        .features
        .contains(&"cooperative-matrix".into())
    {
        return assert!(
            kernel
                .unwrap_err()
                .to_string()
                .contains("cooperative-matrix")
        );
    }
    let before = Vec::from_iter((0..=255u8).map(|it| it % 7));
    let buffer = device.upload(&before).unwrap();
    let grid = Workgroups::Count([1; 3]);
    let dispatch = Dispatch::new(
        kernel.unwrap(),
        0,
        grid,
        vec![],
        vec![buffer.whole().into()],
    );
    let mut recorder = CommandRecorder::new();
    recorder.dispatch(dispatch.unwrap()).unwrap();
    let commands = device.create_command_buffer(recorder).unwrap();
    device.submit(Submission::new(&commands)).unwrap();
    let mut after = vec![0; 256];
    device.read(&buffer, 0, &mut after).unwrap();

    let byte = |row: usize, column: usize| u32::from(before[row * 8 + column]);
    let word =
        |bytes: &[u8], at: usize| u32::from_le_bytes(bytes[at * 4..][..4].try_into().unwrap());
    for at in 0..64 {
        let product: u32 = (0..8).map(|it| byte(at / 8, it) * byte(it, at % 8)).sum();
        assert_eq!(word(&after, at), word(&before, at) + product);
    }
}
