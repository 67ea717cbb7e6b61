//! The device, on the machine's own driver. Without one, every test fails with what to install.

#![allow(deprecated, reason = "the released `open` must keep working")]

mod timing;
mod wgsl;

use halmark_hal::{
    Buffer, BufferRange, CommandBuffer, CommandRecorder, Device, Dispatch, Executable,
    ExecutableSource, Result, Submission, Workgroups, conformance,
};
use halmark_wgpu::Options;

const INCREMENT: &str = "
    @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
    @compute @workgroup_size(1) fn increment() { atomicAdd(&count, 1u); }";

/// Some drivers end a loop after 65535 trips, so more work takes more workgroups.
const SPIN: &str = "
    @group(0) @binding(0) var<storage, read_write> result: u32;
    @compute @workgroup_size(64) fn spin(@builtin(global_invocation_id) id: vec3u) {
        var state = id.x + 1u;
        for (var trip = 0u; trip < 2000u; trip++) { state = (state ^ (state >> 15u)) * 69069u + trip; }
        if state == 0u { result = 1u; }
    }";

fn open_with(change: impl FnOnce(&mut Options)) -> Device {
    let mut options = Options::default();
    change(&mut options);
    halmark_wgpu::open("wgpu", &options).unwrap_or_else(|error| panic!("{error}"))
}

fn open() -> Device {
    open_with(|_| {})
}

fn limit(device: &Device, name: &str) -> u64 {
    let limits = &device.info().limits;
    limits.iter().find(|(known, _)| known == name).unwrap().1
}

fn load(device: &Device, text: &str) -> Executable {
    let source = ExecutableSource::new("wgsl", text.as_bytes());
    device.load_executable(&source).unwrap()
}

fn launch(kernel: &Executable, workgroups: u32, ranges: &[BufferRange]) -> Dispatch {
    let bindings = ranges.iter().cloned().map(Into::into).collect();
    let workgroups = Workgroups::Count([workgroups, 1, 1]);
    Dispatch::new(kernel.clone(), 0, workgroups, vec![], bindings).unwrap()
}

fn record(device: &Device, dispatches: impl IntoIterator<Item = Dispatch>) -> CommandBuffer {
    let mut recorder = CommandRecorder::new();
    for dispatch in dispatches {
        recorder.dispatch(dispatch).unwrap();
        recorder.barrier();
    }
    device.create_command_buffer(recorder).unwrap()
}

fn run(device: &Device, dispatches: impl IntoIterator<Item = Dispatch>) -> Result<()> {
    device.submit(Submission::new(&record(device, dispatches)))?;
    device.wait_idle()
}

fn upload(device: &Device, words: &[u32]) -> Buffer {
    let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    device.upload(&bytes).unwrap()
}

fn bytes(device: &Device, buffer: &Buffer) -> Vec<u8> {
    let mut bytes = vec![0; buffer.size() as usize];
    device.read(buffer, 0, &mut bytes).unwrap();
    bytes
}

fn words(device: &Device, buffer: &Buffer) -> Vec<u32> {
    let bytes = bytes(device, buffer);
    bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u32::from_le_bytes)
        .collect()
}

#[test]
fn the_device_conforms() {
    conformance::check(|| {
        let device = open();
        let kernel = load(&device, INCREMENT);
        (device, Some(kernel))
    });
}

#[test]
fn the_device_names_its_buffer_limit_and_counts_its_host_time() {
    let device = open();
    let error = device.allocate(u64::MAX).unwrap_err();
    assert!(error.to_string().contains("max_buffer_size"), "{error}");
    let count = upload(&device, &[0]).whole();
    run(&device, [launch(&load(&device, INCREMENT), 1, &[count])]).unwrap();
    assert!(device.backend().host_time_ns().unwrap() > 0);
}

#[test]
fn selectors_find_the_adapter_or_say_what_there_is() {
    let best = open().info().clone();
    assert_eq!(halmark_wgpu::adapters()[0], best);
    let scheme = best.name.split("://").next().unwrap();
    let open = |name: &str| halmark_wgpu::open(name, &Options::default());
    for name in ["wgpu://0", &best.name, scheme] {
        assert!(halmark_wgpu::is_selector(name));
        assert_eq!(*open(name).unwrap().info(), best);
    }
    assert!(!halmark_wgpu::is_selector("local-task"));
    assert!(
        open("wgpu://99")
            .unwrap_err()
            .to_string()
            .contains(&best.name)
    );
    assert!(
        open("vulkan://x")
            .unwrap_err()
            .to_string()
            .contains("as in vulkan://0")
    );
    assert_eq!(best.loads("vulkan-spirv-fb"), scheme == "vulkan");
    assert!(best.features.iter().any(|it| it == "immediates"));
}
