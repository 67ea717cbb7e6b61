//! Dispatches of WGSL, and what is said of those that cannot run.

use super::*;
use halmark_hal::ErrorKind::{self, InvalidExecutable, InvalidUse, LimitExceeded, Unsupported};

const SCALE: &str = "
    @id(7) override WG: u32 = 1;
    override SHARED: u32 = 1;
    var<workgroup> tile: array<u32, SHARED>;
    @group(2) @binding(1) var<storage, read_write> output: array<u32>;
    @group(2) @binding(0) var<storage, read> input: array<u32>;
    @group(1) @binding(0) var<storage, read> unused: array<u32>;
    @group(0) @binding(5) var<uniform> gain: u32;
    @compute @workgroup_size(WG) fn scale(@builtin(global_invocation_id) id: vec3u) {
        tile[0] = 0u;
        if id.x < arrayLength(&output) { output[id.x] = input[id.x] * gain; }
    }";

fn load_with(device: &Device, text: &str, overrides: &[(&str, f64)]) -> Result<Executable> {
    let overrides: Vec<_> = overrides.iter().map(|it| (it.0.to_owned(), it.1)).collect();
    let mut source = ExecutableSource::new("wgsl", text.as_bytes());
    source.overrides = &overrides;
    source.function_name = Some("renamed");
    device.load_executable(&source)
}

#[track_caller]
fn refused<T: std::fmt::Debug>(outcome: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(
        parts.iter().all(|part| error.to_string().contains(part)),
        "{error}"
    );
}

#[test]
fn used_buffers_bind_in_order_with_and_without_checks() {
    for (checks, setting) in [(true, "on"), (false, "off")] {
        let device = open_with(|options| options.shader_checks = checks);
        assert_eq!(
            device.info().settings,
            [("shader_checks".into(), setting.into())]
        );
        let kernel = load_with(&device, SCALE, &[("WG", 2.0)]).unwrap();
        assert_eq!(kernel.functions()[0].name, "renamed");
        let buffers = [&[3][..], &[1, 2, 3], &[9; 3]].map(|words| upload(&device, words));
        run(
            &device,
            [launch(&kernel, 1, &buffers.each_ref().map(Buffer::whole))],
        )
        .unwrap();
        assert_eq!(words(&device, &buffers[2]), [3, 6, 9]);
    }
}

#[test]
fn one_buffer_may_be_uniform_input_and_output() {
    let device = open();
    let buffer = upload(&device, &[2, 5]);
    let dispatch = launch(&load(&device, SCALE), 2, &vec![buffer.whole(); 3]);
    run(&device, [dispatch.clone(), dispatch]).unwrap();
    assert_eq!(words(&device, &buffer), [16, 40]);
}

#[test]
fn a_group_of_the_previous_kernel_does_not_conflict_with_a_gap() {
    let device = open();
    let sparse = "@group(1) @binding(0) var<storage, read> n: u32;
        @group(1) @binding(1) var<storage, read_write> copy: u32;
        @compute @workgroup_size(1) fn main() { copy = n; }";
    let (count, copy) = (upload(&device, &[4]), upload(&device, &[0]));
    let first = launch(&load(&device, INCREMENT), 1, &[count.whole()]);
    let second = launch(&load(&device, sparse), 1, &[count.whole(), copy.whole()]);
    run(&device, [first, second]).unwrap();
    assert_eq!(words(&device, &copy), [5]);
}

#[test]
fn empty_bindings_and_zero_workgroups_change_nothing() {
    let device = open();
    let (kernel, buffer) = (load(&device, SCALE), upload(&device, &[7]));
    let (empty, at_end) = (device.allocate(0).unwrap(), buffer.range(4, 0).unwrap());
    let on_nothing = launch(&kernel, 1, &[buffer.whole(), empty.whole(), at_end]);
    run(
        &device,
        [on_nothing, launch(&kernel, 0, &vec![buffer.whole(); 3])],
    )
    .unwrap();
    assert_eq!(words(&device, &buffer), [7]);
}

#[test]
fn indirect_counts_lie_anywhere_and_are_held_to_the_limit() {
    let device = open();
    let kernel = load(&device, INCREMENT);
    let count_to = |counts: [u32; 3]| {
        let buffer = device.allocate(17)?;
        device.write(&buffer, 5, counts.map(u32::to_le_bytes).as_flattened())?;
        let counts = Workgroups::Indirect(buffer.range(5, 12)?.into());
        let bindings = vec![buffer.range(0, 4)?.into()];
        run(
            &device,
            [Dispatch::new(kernel.clone(), 0, counts, vec![], bindings)?],
        )?;
        Result::Ok(words(&device, &buffer)[0])
    };
    let too_many = limit(&device, "max_compute_workgroups_per_dimension") as u32 + 1;
    refused(
        count_to([1, too_many, 1]),
        LimitExceeded,
        &[&too_many.to_string(), "along y"],
    );
    assert_eq!(count_to([2, 3, 4]).unwrap(), 24);
}

#[test]
fn bad_shaders_and_overrides_are_refused_with_the_reason() {
    let device = open();
    let load = |text: &str, overrides: &[(&str, f64)]| load_with(&device, text, overrides);
    let typo = INCREMENT.replace("&count", "&cuont");
    refused(
        load(&typo, &[]),
        InvalidExecutable,
        &[":3:", "atomicAdd(&cuont, 1u);"],
    );
    refused(load("", &[]), InvalidExecutable, &["no @compute"]);
    let texture = "@group(0) @binding(0) var image: texture_2d<f32>;
        @compute @workgroup_size(1) fn main() { let size = textureDimensions(image); }";
    refused(load(texture, &[]), Unsupported, &["`image`"]);
    refused(
        load(&SCALE.replace("WG: u32 = 1", "WG: u32"), &[]),
        InvalidExecutable,
        &["`WG`"],
    );
    refused(
        load(SCALE, &[("GW", 1.0)]),
        InvalidExecutable,
        &["`GW`", "WG, SHARED"],
    );
    for value in [32.7, -1.0, 1e10, f64::NAN] {
        refused(
            load(SCALE, &[("WG", value)]),
            InvalidExecutable,
            &["`WG`", "u32"],
        );
    }
    for name in ["WG", "SHARED"] {
        refused(
            load(SCALE, &[(name, 0.0)]),
            InvalidExecutable,
            &["overrides"],
        );
    }
    refused(
        load(SCALE, &[("WG", 1e5)]),
        LimitExceeded,
        &["WG=100000", "per_workgroup"],
    );
    refused(
        load(SCALE, &[("WG", 9000.0)]),
        LimitExceeded,
        &["9000", "workgroup_size_x"],
    );
    refused(
        load(SCALE, &[("SHARED", 1e6)]),
        LimitExceeded,
        &["4000000", "storage_size"],
    );
    load(SCALE, &[]).unwrap();
}

#[test]
fn a_refused_submission_launches_nothing() {
    let device = open();
    let (kernel, buffer) = (load(&device, INCREMENT), upload(&device, &[0, 0]));
    let after_good = |workgroups, range| {
        let good = launch(&kernel, 1, &[buffer.whole()]);
        run(&device, [good, launch(&kernel, workgroups, &[range])])
    };
    let parts = [
        "increment",
        "4294967295",
        "max_compute_workgroups_per_dimension",
    ];
    refused(after_good(u32::MAX, buffer.whole()), LimitExceeded, &parts);
    refused(
        after_good(1, buffer.range(1, 4).unwrap()),
        LimitExceeded,
        &["offset 1", "alignment"],
    );
    refused(
        after_good(1, buffer.range(0, 0).unwrap()),
        InvalidUse,
        &["4 bytes for `count`"],
    );
    refused(
        after_good(1, buffer.range(0, 6).unwrap()),
        InvalidUse,
        &["write past"],
    );
    refused(
        after_good(1, upload(&open(), &[0]).whole()),
        InvalidUse,
        &["different GPU"],
    );
    device.wait_idle().unwrap();
    assert_eq!(words(&device, &buffer), [0, 0]);
}

#[test]
#[allow(unsafe_code, reason = "it opens a trusting device")]
fn only_a_trusting_device_takes_unchecked_code() {
    let mut options = Options::default();
    let device = halmark_wgpu::open_checked("wgpu", &options).unwrap();
    load(&device, INCREMENT);
    let spirv = ExecutableSource::new(halmark_wgpu::VULKAN_FORMAT, &[]);
    refused(device.load_executable(&spirv), Unsupported, &["runs wgsl"]);
    let past_the_device = device.backend().load_executable(&spirv);
    refused(past_the_device, Unsupported, &["cannot load"]);
    options.shader_checks = false;
    let unchecked = halmark_wgpu::open_checked("wgpu", &options);
    refused(unchecked, InvalidUse, &["open_trusting"]);

    // SAFETY: No executable is loaded.
    let device = unsafe { halmark_wgpu::open_trusting("wgpu", &options) }.unwrap();
    assert_eq!(device.info().settings[0].1, "off");
    let is_vulkan = device.info().name.starts_with("vulkan");
    assert_eq!(device.info().loads(spirv.format), is_vulkan);
}
