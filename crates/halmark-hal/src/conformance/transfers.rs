//! Bytes at any offset and length, against a model on the host.

use super::{Open, Subject, cases};
use crate::{Binding, ErrorKind, Result, Semaphore, Submission};
use std::ops::Range;
use std::thread;

cases![
    buffers_start_as_zeros_or_as_imported,
    small_transfers_match_the_model,
    large_transfers_match_the_model,
    a_slot_adds_its_offset_to_that_of_each_submission,
    unordered_transfers_only_mix_their_bytes,
];

fn noise(length: usize, seed: usize) -> Vec<u8> {
    let period = Vec::from_iter((0..251).map(|it| ((it + seed) % 251 + 1) as u8));
    period.repeat(length.div_ceil(251))[..length].to_vec()
}

fn buffers_start_as_zeros_or_as_imported(open: Open<'_>) -> Result<()> {
    let it = open();
    for size in [0, 1, 4, 101, 1 << 20] {
        assert!(it.bytes(&it.device.allocate(size as u64)?)? == vec![0; size]);
        assert!(it.bytes(&it.device.import(noise(size, 5).into())?)? == noise(size, 5));
    }
    for size in [1 << 60, u64::MAX] {
        let kind = it.device.allocate(size).unwrap_err().kind();
        assert!([ErrorKind::OutOfMemory, ErrorKind::LimitExceeded].contains(&kind));
    }
    Ok(())
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    Fill(usize),
    Update,
    Copy,
    Write,
    Read,
}

/// A kind, a source and a target as buffer and offset, and a length. All are cut to fit.
type Step = (Kind, (usize, usize), (usize, usize), usize);

/// The host waits only for work on the very bytes that it uses, so their neighbours stay in flight.
fn follow(it: &Subject, sizes: [usize; 2], steps: &[Step]) -> Result<()> {
    let mut model = [noise(sizes[0], 0), noise(sizes[1], 99)];
    let buffers = [it.device.upload(&model[0])?, it.device.upload(&model[1])?];
    let (timeline, mut submitted) = (Semaphore::new(), 0);
    let mut in_use: Vec<(usize, Range<usize>)> = Vec::new();
    for (seed, &(kind, (from, source), (to, target), length)) in steps.iter().enumerate() {
        let (source, target) = (source % (sizes[from] + 1), target % (sizes[to] + 1));
        let length = length.min(sizes[from] - source).min(sizes[to] - target);
        let written = match kind {
            Kind::Fill(width) if seed % 3 == 2 => vec![0; length - length % width],
            Kind::Fill(width) => noise(width, seed).repeat(length / width),
            Kind::Update | Kind::Write => noise(length, seed * 17),
            Kind::Copy => model[from][source..][..length].to_vec(),
            Kind::Read => model[to][target..][..length].to_vec(),
        };
        let end = target + written.len();
        model[to][target..end].copy_from_slice(&written);
        let is_host = matches!(kind, Kind::Write | Kind::Read);
        if is_host && (in_use.iter()).any(|it| it.0 == to && it.1.start < end && target < it.1.end)
        {
            timeline.at(submitted).wait(None)?;
            in_use.clear();
        }
        let at = |buffer: usize, offset: usize| {
            (buffers[buffer].range(offset as u64, written.len() as u64)).map(Binding::from)
        };
        let commands = match kind {
            Kind::Write => {
                it.device.write(&buffers[to], target as u64, &written)?;
                continue;
            }
            Kind::Read => {
                let mut found = vec![0; length];
                it.device.read(&buffers[to], target as u64, &mut found)?;
                assert!(found == written, "step {seed} of {steps:?}");
                continue;
            }
            Kind::Fill(width) => {
                let pattern = written.get(..width).unwrap_or(&[1; 8][..width]);
                it.record(|recorder| recorder.fill(at(to, target)?, pattern))
            }
            Kind::Update => {
                it.record(|recorder| recorder.update(written.clone().into(), at(to, target)?))
            }
            Kind::Copy => it.record(|recorder| recorder.copy(at(from, source)?, at(to, target)?)),
        }?;
        in_use.extend([(from, source..source + length), (to, target..end)]);
        let [before, after] = [submitted, submitted + 1].map(|value| [timeline.at(value)]);
        (it.device).submit(Submission::new(&commands).after(&before).signal(&after))?;
        submitted += 1;
    }
    it.device.wait_idle()?;
    assert!(
        [it.bytes(&buffers[0])?, it.bytes(&buffers[1])?] == model,
        "{steps:?}"
    );
    Ok(())
}

fn small_transfers_match_the_model(open: Open<'_>) -> Result<()> {
    use Kind::{Copy, Fill, Read, Update, Write};
    let kinds = [
        Fill(1),
        Copy,
        Write,
        Fill(2),
        Copy,
        Read,
        Fill(4),
        Update,
        Copy,
        Fill(8),
        Copy,
    ];
    // The periods have no common factor, so the parts of a step keep meeting in new ways.
    let step = |n: usize| {
        let (source, target) = ((n / 2 % 2, n * 7 % 103), (n / 3 % 2, n * 11 % 107));
        (
            kinds[n % kinds.len()],
            source,
            target,
            n * 13 % [17, 109][n % 5 / 3],
        )
    };
    let it = open();
    (0..100).try_for_each(|round| {
        let steps = Vec::from_iter((6 * round..6 * round + 6).map(step));
        follow(&it, [101, round * 3 % 80], &steps)
    })
}

/// They outgrow what a device shares among threads or passes through a scratch buffer.
fn large_transfers_match_the_model(open: Open<'_>) -> Result<()> {
    let (it, length) = (open(), (2 << 20) + 13);
    let copies = [(1, 7), (10, 3), (0, 8), (70_001, 2), (1, length + 3)];
    let copies = copies.map(|(from, to)| (Kind::Copy, (0, from), (0, to), length - to % 2));
    let read = (Kind::Read, (0, 0), (0, 3), usize::MAX);
    follow(&it, [(8 << 20) + 101, 0], &[&copies[..], &[read]].concat())?;
    let kinds = [1, 2, 4, 8]
        .map(Kind::Fill)
        .into_iter()
        .chain([Kind::Update]);
    for step in kinds.map(|kind| (kind, (0, 0), (0, 3), length)) {
        follow(&it, [length + 9, 0], &[step])?;
    }
    Ok(())
}

fn a_slot_adds_its_offset_to_that_of_each_submission(open: Open<'_>) -> Result<()> {
    let it = open();
    let buffer = it.device.allocate(6)?;
    let (slot, offset, length) = (1, 1, Some(1));
    let commands = it.record(|recorder| {
        recorder.fill(
            Binding::Slot {
                slot,
                offset,
                length,
            },
            &[9],
        )
    })?;
    for offset in [0, 3] {
        it.run(Submission::new(&commands).bind(&[None, Some(buffer.range(offset, 2)?)]))?;
    }
    assert_eq!(it.bytes(&buffer)?, [0, 9, 0, 0, 9, 0]);
    Ok(())
}

fn unordered_transfers_only_mix_their_bytes(open: Open<'_>) -> Result<()> {
    const LENGTH: usize = 200_000;
    let it = open();
    let buffer = it.device.upload(&[&[9][..], &[1; LENGTH], &[9]].concat())?;
    let at = |offset, length: usize| buffer.range(offset, length as u64).map(Binding::from);
    let commands = it.record(|recorder| {
        recorder.fill(at(1, LENGTH)?, &[1, 2])?;
        recorder.copy(at(1, LENGTH - 7)?, at(8, LENGTH - 7)?)?;
        recorder.fill(at(1, LENGTH)?, &[3])?;
        recorder.update(vec![4; LENGTH].into(), at(1, LENGTH)?)
    })?;
    let look = || {
        let bytes = it.bytes(&buffer)?;
        assert_eq!([bytes[0], bytes[LENGTH + 1]], [9, 9]);
        assert!(
            bytes[1..=LENGTH]
                .iter()
                .step_by(97)
                .all(|byte| (1..=5).contains(byte))
        );
        Ok(())
    };
    let work = |role| match role {
        0 => look(),
        1 => it.device.write(&buffer, 1, &[5; LENGTH]),
        _ => it.device.submit(Submission::new(&commands)),
    };
    thread::scope(|scope| {
        for role in 0..4 {
            scope.spawn(move || (0..20).try_for_each(|_| work(role)).unwrap());
        }
    });
    it.device.wait_idle().and_then(|()| look())
}
