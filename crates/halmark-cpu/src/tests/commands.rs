use super::*;
use crate::memory::Memory;
use halmark_hal::{ErrorKind, HostBytes, Semaphore, conformance};
use std::hint::black_box;

#[test]
fn the_devices_conform_whether_or_not_they_queue() {
    kernel!(count, |call| {
        call.words(0)[0].fetch_add(1, SeqCst);
        true
    });
    for (workers, streams) in [(None, 1), (Some(1), 1), (Some(5), 1), (Some(3), 4)] {
        conformance::check(|| {
            let device = workers.map_or_else(|| local_sync().unwrap(), task_device);
            device.expect_streams(streams);
            (device, Some(executable(count, 0, 1)))
        });
    }
}

#[test]
fn buffers_are_aligned() {
    let device = local_sync().unwrap();
    for size in [0, 1, 100, 1 << 20] {
        let buffer = device.allocate(size).unwrap();
        assert_eq!(buffer.storage::<Memory>().unwrap().address() % 64, 0);
    }
    for size in [1 << 60, u64::MAX] {
        let error = device.allocate(size).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfMemory);
        assert!(error.to_string().contains(&format!("{size} bytes")));
    }
}

#[test]
fn only_aligned_constants_are_used_in_place() {
    let device = local_sync().unwrap();
    let all = HostBytes::from((0..=255).collect::<Vec<u8>>());
    for offset in 0..64 {
        let part = all.slice(offset, 100).unwrap();
        let buffer = device.import(part.clone()).unwrap();
        let address = buffer.storage::<Memory>().unwrap().address();
        let source = part.as_ptr().addr();
        assert_eq!(address % 64, 0);
        assert_eq!(address == source, source.is_multiple_of(64));
        assert_eq!(bytes(&device, &buffer), *part);
    }
}

#[test]
fn every_workgroup_runs_once() {
    let grids = [
        [1, 1, 1],
        [3, 1, 1],
        [2, 2, 2],
        [7, 5, 3],
        [1, 1, 65535],
        [100_000, 1, 1],
    ];
    for device in devices() {
        for counts in grids.into_iter().chain([[0, 4, 4], [4, 4, 0]]) {
            let total: u32 = counts.iter().product();
            let buffer = device.allocate(u64::from(total) * 4).unwrap();
            let dispatch = launch(
                &executable(advance, 2, 1),
                counts,
                &[0, 0],
                buffer.whole().into(),
            );
            run(&device, |it| it.dispatch(dispatch)).unwrap();
            assert_eq!(words(&device, &buffer), vec![1; total as usize]);
        }
    }
}

#[test]
fn slots_are_resolved_for_each_submission_on_any_device() {
    kernel!(write_length, |call| {
        call.words(0)[0].store(call.words(0).len() as u32, SeqCst);
        true
    });
    let dispatch = launch(&executable(write_length, 0, 1), [1; 3], &[], slot(1, 4));
    let commands = record(&local_sync().unwrap(), |it| it.dispatch(dispatch));
    for device in devices() {
        let buffer = device.allocate(24).unwrap();
        for (offset, length) in [(0, 24), (8, 12)] {
            let table = [None, Some(buffer.range(offset, length).unwrap())];
            device
                .submit(Submission::new(&commands).bind(&table))
                .unwrap();
        }
        assert_eq!(words(&device, &buffer), [0, 5, 0, 2, 0, 0]);
    }
}

#[test]
fn indirect_counts_are_read_when_the_dispatch_starts() {
    for device in devices() {
        let (counts, output) = (device.allocate(12).unwrap(), device.allocate(40).unwrap());
        let dispatch_with = |count: u32| {
            run(&device, |it| {
                it.fill(counts.whole().into(), &count.to_le_bytes())?;
                it.barrier();
                let counts = Workgroups::Indirect(counts.whole().into());
                let (code, bindings) = (executable(advance, 2, 1), vec![output.whole().into()]);
                it.dispatch(Dispatch::new(code, 0, counts, vec![0, 0], bindings)?)
            })
        };
        dispatch_with(0).unwrap();
        dispatch_with(2).unwrap();
        assert_eq!(words(&device, &output), [1, 1, 1, 1, 1, 1, 1, 1, 0, 0]);
        let error = dispatch_with(70_000).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LimitExceeded);
    }
}

#[test]
fn a_failing_kernel_is_named_and_stops_the_submission() {
    for device in devices() {
        let (buffer, later) = (device.allocate(400).unwrap(), device.allocate(4).unwrap());
        device.write(&buffer, 4 * 57, &[1]).unwrap();
        let commands = record(&device, |it| {
            let code = executable(advance, 2, 1);
            it.dispatch(launch(&code, [10, 10, 1], &[0, 0], buffer.whole().into()))?;
            it.barrier();
            it.fill(later.whole().into(), &[1])
        });
        let done = [Semaphore::new().at(1)];
        let error = device
            .submit(Submission::new(&commands).signal(&done))
            .unwrap_err();
        let expected = "dispatch tested failed with status 1 in workgroup (7, 5, 0)";
        assert_eq!(error.to_string(), expected);
        assert_eq!(done[0].wait(None).unwrap_err().to_string(), expected);
        assert_eq!(words(&device, &later), [0]);
    }
}

#[test]
fn each_dispatch_of_a_chain_gets_its_own_state_until_one_fails() {
    kernel!(describe, |call| {
        let DispatchState {
            count_x,
            count_y,
            max_concurrency,
            ..
        } = *call.state;
        let index = call.index() as u32;
        let facts = [count_x, count_y, call.constant(0), max_concurrency.into()];
        (call.words(0).iter().zip(facts)).for_each(|(word, fact)| word.store(fact, SeqCst));
        call.words(0)[4].fetch_add(index, SeqCst);
        call.words(0)[5].store(call.words(0).len() as u32, SeqCst);
        call.constant(0) != 9
    });
    for device in devices() {
        let (code, workers) = (
            executable(describe, 1, 1),
            device.info().workers.unwrap() as u32,
        );
        let outputs = [24, 28, 24, 24].map(|size| device.allocate(size).unwrap());
        let launches = [([3, 2, 2], 7), ([2, 1, 1], 8), ([1; 3], 9), ([1; 3], 10)];
        let commands = record(&device, |it| {
            (launches.iter().zip(&outputs)).try_for_each(|(&(counts, constant), output)| {
                it.barrier();
                it.dispatch(launch(&code, counts, &[constant], output.whole().into()))
            })
        });
        // The first three runs are measured, one stage at a time. The fourth is one chain.
        for run in 1..=4 {
            let error = device.submit(Submission::new(&commands)).unwrap_err();
            assert!(error.to_string().ends_with("in workgroup (0, 0, 0)"));
            assert_eq!(words(&device, &outputs[0]), [3, 2, 7, workers, 66 * run, 6]);
            assert_eq!(words(&device, &outputs[1]), [2, 1, 8, workers, run, 7, 0]);
            assert_eq!(words(&device, &outputs[3]), [0; 6]);
        }
    }
}

#[test]
fn each_thread_flushes_denormals_and_has_its_own_local_memory() {
    fn flushes() -> bool {
        (black_box(1e-20_f32) * black_box(1e-20_f32)).to_bits() == 0
    }
    kernel!(check, |call| {
        assert_eq!(call.workgroup.local_memory_size, LOCAL_MEMORY_BYTES);
        let last = call.workgroup.local_memory + LOCAL_MEMORY_BYTES as usize - 4;
        // SAFETY: It is the last word of the local memory.
        let last = unsafe { AtomicU32::from_ptr(last as *mut u32) };
        last.store(call.workgroup.x, SeqCst);
        meet(&Environment::default(), call.state, call.workgroup) == 0
            && last.load(SeqCst) == call.workgroup.x
            && flushes()
    });
    for device in devices() {
        let workers = device.info().workers.unwrap() as u32;
        let arrivals = device.allocate(4).unwrap().whole().into();
        let dispatch = launch(
            &executable(check, 1, 1),
            [workers, 1, 1],
            &[workers],
            arrivals,
        );
        run(&device, |it| it.dispatch(dispatch)).unwrap();
        assert!(!flushes());
    }
}

#[test]
#[should_panic(expected = "the device checks binding tables")]
fn a_constant_is_not_written_even_by_a_call_past_the_device() {
    let device = local_sync().unwrap();
    let target = Binding::Slot {
        slot: 0,
        offset: 0,
        length: Some(4),
    };
    let commands = record(&device, |it| it.fill(target, &[1]));
    let table = [Some(device.import(vec![0; 4].into()).unwrap().whole())];
    let _ = (device.backend()).submit(Submission::new(&commands).bind(&table));
}
