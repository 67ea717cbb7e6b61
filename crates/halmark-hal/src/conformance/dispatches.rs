//! Workgroup counts, bindings and samples.

use super::{Open, cases};
use crate::{
    Binding, CommandBuffer, DispatchSample, Result, Submission, TimingSink, Workgroups, lock,
};
use std::sync::{Arc, Mutex};

cases![
    counts_are_direct_or_read_from_anywhere_when_the_dispatch_starts,
    slots_are_bound_for_each_submission,
    each_dispatch_gives_one_sample_while_timing_lasts,
];

fn counts_are_direct_or_read_from_anywhere_when_the_dispatch_starts(open: Open<'_>) -> Result<()> {
    let it = open();
    for counts in [
        [1, 1, 1],
        [2, 3, 4],
        [1, 1, 65535],
        [0, 4, 4],
        [2, 0, 4],
        [4, 4, 0],
    ] {
        let buffer = it.device.allocate(17)?;
        let (count, place) = (buffer.range(0, 4)?, buffer.range(5, 12)?);
        let commands = it.record(|recorder| {
            recorder.dispatch(it.launch(Workgroups::Count(counts), count.clone().into())?)?;
            recorder.barrier();
            recorder.update(
                counts.map(u32::to_le_bytes).concat().into(),
                place.clone().into(),
            )?;
            recorder.barrier();
            recorder.dispatch(it.launch(Workgroups::Indirect(place.into()), count.into())?)
        })?;
        it.run(Submission::new(&commands))?;
        assert_eq!(
            it.word(&buffer, 0)?,
            2 * counts.iter().product::<u32>(),
            "{counts:?}"
        );
    }
    Ok(())
}

fn slots_are_bound_for_each_submission(open: Open<'_>) -> Result<()> {
    let it = open();
    let buffer = it.device.allocate(1024)?;
    // A GPU binds only at multiples of up to 256 bytes.
    let (slot, offset, length) = (1, 256, None);
    let dispatch = it.launch(
        Workgroups::Count([3, 1, 1]),
        Binding::Slot {
            slot,
            offset,
            length,
        },
    )?;
    let commands = it.record(|recorder| recorder.dispatch(dispatch))?;
    for offset in [0, 512, 0] {
        it.run(Submission::new(&commands).bind(&[None, Some(buffer.range(offset, 260)?)]))?;
    }
    for (offset, count) in [(0, 0), (256, 6), (512, 0), (768, 3)] {
        assert_eq!(it.word(&buffer, offset)?, count);
    }
    Ok(())
}

fn each_dispatch_gives_one_sample_while_timing_lasts(open: Open<'_>) -> Result<()> {
    const LAUNCHES: usize = 600;
    #[derive(Default)]
    struct Samples(Mutex<Vec<DispatchSample>>);
    impl TimingSink for Samples {
        fn record(&self, _: &CommandBuffer, samples: &[DispatchSample]) {
            lock(&self.0).extend(samples);
        }
    }
    let (it, sink) = (open(), Arc::new(Samples::default()));
    let count = it.device.allocate(4)?;
    let commands = it.record(|recorder| {
        recorder.fill(count.whole().into(), &[0])?;
        (0..LAUNCHES).try_for_each(|_| {
            recorder.barrier();
            recorder.dispatch(it.launch(Workgroups::Count([1; 3]), count.whole().into())?)
        })
    })?;
    it.run(Submission::new(&commands))?;
    it.device.start_timing(sink.clone())?;
    (0..2).try_for_each(|_| it.run(Submission::new(&commands)))?;
    it.device.stop_timing()?;
    assert_eq!(Arc::strong_count(&sink), 1, "the sink is dropped");
    assert_eq!(it.word(&count, 0)?, LAUNCHES as u32);

    let samples = lock(&sink.0);
    let indices = (0..2 * LAUNCHES).map(|it| 2 + it % LAUNCHES * 2);
    assert!(samples.iter().map(|it| it.command_index).eq(indices));
    let good = samples.iter().filter(|it| it.fault.is_none());
    assert!(
        good.clone()
            .all(|it| it.duration_ns >= 0.0 && it.busy_ns >= 0.0)
    );
    assert!(good.map(|it| it.start_ns).is_sorted());
    Ok(())
}
