//! A `.ireereplay` file: opened, listed, and run on the mock device.

use std::fs;
use std::sync::Arc;

use halmark_hal::mock::MockBackend;
use halmark_hal::{
    Binding, CommandRecorder, Device, Dispatch, ExecutableSource, Submission, Workgroups,
};
use halmark_replay::{Capture, Entry, Replay};
use halmark_tests::{Tool, fixture};

use crate::Target;
use crate::support::{explained_in, scratch_file, scratch_path};

pub(super) const TARGET: Target = Target::new(harness, seeds);

/// Unlike a real device, the mock has no limit of its own.
const MAX_BUFFER_BYTES: u64 = 4096;

fn harness(input: &[u8]) {
    let path = scratch_file("capture", input);
    let Some(replay) = explained_in(&path, Replay::open(&path)) else {
        return;
    };
    let names_a_file = |entry: &Entry| {
        entry.name == "device.import_file" && !entry.detail.ends_with("embedded bytes")
    };
    let files = replay.entries().filter(names_a_file).count();
    if files == 0 && replay.largest_buffer_bytes() <= MAX_BUFFER_BYTES {
        let devices = Vec::from_iter(replay.executable_formats().iter().map(|_| mock()));
        explained_in(&path, replay.run(&devices));
    }
}

fn mock() -> Device {
    Device::new(Arc::new(MockBackend::default()))
}

fn seeds() -> Vec<Vec<u8>> {
    let (ours, irees) = (scratch_path("ours"), scratch_path("irees"));
    let capture = Capture::create(&ours).unwrap();
    let devices = capture.wrap(&[mock()]);
    capture.begin_scope("execute");
    every_command(&devices[0]).unwrap();
    capture.finish().unwrap();
    Replay::open(&ours).unwrap().run(&[mock()]).unwrap();

    // IREE's captures have records that halmark never writes.
    let run = Tool::RunModule
        .invoke()
        .module(fixture("no_inputs").compile());
    let run = run.args(["--device=local-sync", "--function=first"]);
    run.path_arg("--device_replay_output=", &irees)
        .run()
        .success();
    Replay::open(&irees).unwrap();
    [ours, irees].map(|path| fs::read(path).unwrap()).into()
}

fn every_command(device: &Device) -> halmark_hal::Result<()> {
    let buffer = device.upload(&[0; 16])?;
    let direct = || Binding::from(buffer.whole());
    let slot = || Binding::Slot {
        slot: 0,
        offset: 0,
        length: Some(16),
    };
    let code = device.load_executable(&ExecutableSource::new("mock", b"add 2 5"))?;
    let mut recorder = CommandRecorder::new();
    recorder.fill(slot(), &[1, 2])?;
    recorder.update(vec![3; 16].into(), direct())?;
    recorder.barrier();
    recorder.copy(slot(), direct())?;
    let indirect = Workgroups::Indirect(buffer.range(0, 12)?.into());
    for counts in [Workgroups::Count([1, 2, 3]), indirect] {
        let bindings = vec![slot(), direct()];
        recorder.dispatch(Dispatch::new(code.clone(), 0, counts, vec![], bindings)?)?;
    }
    let table = [Some(device.allocate(16)?.whole())];
    device.submit(Submission::new(&device.create_command_buffer(recorder)?).bind(&table))?;
    device.read(&buffer, 0, &mut [0; 16])
}
