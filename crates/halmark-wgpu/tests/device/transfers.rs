//! Bytes at any offset and length, against a model on the host.

use super::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

fn noise(length: usize, seed: usize) -> Vec<u8> {
    (0..length)
        .map(|it| ((it + seed) % 251 + 1) as u8)
        .collect()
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

fn check(device: &Device, sizes: [usize; 2], steps: &[Step]) -> Result<()> {
    let mut model = [noise(sizes[0], 0), noise(sizes[1], 99)];
    let buffers = [device.upload(&model[0])?, device.upload(&model[1])?];
    for (seed, &(kind, (from, source), (to, target), length)) in steps.iter().enumerate() {
        let (source, target) = (source % (sizes[from] + 1), target % (sizes[to] + 1));
        let length = length.min(sizes[from] - source).min(sizes[to] - target);
        let range = |length| buffers[to].range(target as u64, length as u64);
        let mut recorder = CommandRecorder::new();
        let mut written = noise(length, seed * 17);
        match kind {
            Kind::Fill(width) => {
                let pattern = if seed % 3 == 2 {
                    vec![0; width]
                } else {
                    noise(width, seed)
                };
                written = pattern.repeat(length / width);
                recorder.fill(range(written.len())?.into(), &pattern)?;
            }
            Kind::Update => recorder.update(written.clone().into(), range(length)?.into())?,
            Kind::Copy => {
                written = model[from][source..][..length].to_vec();
                let source = buffers[from].range(source as u64, length as u64)?;
                recorder.copy(source.into(), range(length)?.into())?;
            }
            Kind::Write => device.write(&buffers[to], target as u64, &written)?,
            Kind::Read => {
                device.read(&buffers[to], target as u64, &mut written)?;
                assert!(written == model[to][target..][..length], "read {seed}");
            }
        }
        model[to][target..][..written.len()].copy_from_slice(&written);
        device.submit(Submission::new(&device.create_command_buffer(recorder)?))?;
    }
    device.wait_idle()?;
    assert!(buffers.map(|it| bytes(device, &it)) == model, "{steps:?}");
    Ok(())
}

#[test]
fn random_transfers_match_the_model() {
    let device = open();
    let kind = prop_oneof![
        (0..4u32).prop_map(|power| Kind::Fill(1usize << power)),
        prop::sample::select(vec![Kind::Update, Kind::Write, Kind::Read]),
        Just(Kind::Copy),
    ];
    let place = || (0..2usize, 0..102usize);
    let steps = prop::collection::vec((kind, place(), place(), 0..102usize), 1..10);
    let mut runner = TestRunner::new(Config {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    });
    let outcome = runner.run(&(0..80usize, steps), |(size, steps)| {
        Ok(check(&device, [101, size], &steps)?)
    });
    outcome.unwrap();
}

#[test]
fn transfers_larger_than_the_scratch_and_staging_buffers_are_whole() {
    let length = (2 << 20) + 13;
    let steps = [
        (Kind::Copy, (0, 1), (0, 7), length),
        (Kind::Copy, (0, 10), (0, 3), length),
        (Kind::Copy, (0, 0), (0, 8), length - 1),
        (Kind::Fill(8), (0, 0), (1, 3), length),
        (Kind::Read, (0, 0), (0, 3), usize::MAX),
    ];
    check(&open(), [(8 << 20) + 101, length + 9], &steps).unwrap();
}

#[test]
fn buffers_of_any_size_start_as_zeros_or_as_imported() {
    let device = open();
    for size in [0, 1, 4, 101] {
        assert_eq!(
            bytes(&device, &device.allocate(size as u64).unwrap()),
            vec![0; size]
        );
        let imported = device.import(noise(size, 5).into()).unwrap();
        assert_eq!(bytes(&device, &imported), noise(size, 5));
    }
    let error = device.allocate(u64::MAX).unwrap_err();
    assert!(error.to_string().contains("max_buffer_size"), "{error}");
}
