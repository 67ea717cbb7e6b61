use super::*;
use crate::pool::{Claims, MIN_SHARE_NS};
use std::thread;

#[test]
fn the_dispatches_of_a_stage_run_side_by_side() {
    let device = task_device(12);
    let (code, arrivals) = (executable(meet, 1, 1), device.allocate(4).unwrap());
    run(&device, |it| {
        [1, 3, 0, 8].into_iter().try_for_each(|count| {
            it.dispatch(launch(&code, [count, 1, 1], &[12], arrivals.whole().into()))
        })
    })
    .unwrap();
    assert_eq!(words(&device, &arrivals), [12]);
}

#[test]
fn small_stages_are_not_shared() {
    let pool = WorkerPool::new(4).unwrap();
    assert!(pool.team(1000, MIN_SHARE_NS).is_none());
    assert!(pool.team(1, u64::MAX).is_none());
    assert!(pool.team(2, 2 * MIN_SHARE_NS).is_some());
}

#[test]
fn a_pool_has_a_sensible_size() {
    for workers in [0, 1 << 20] {
        let message = WorkerPool::new(workers).unwrap_err().to_string();
        assert_eq!(
            message,
            format!("a pool has from 1 to 1024 workers, not {workers}")
        );
    }
}

#[test]
fn many_owners_and_more_workers_than_cores_claim_each_unit_once() {
    for workers in [2, 70] {
        let pool = WorkerPool::new(workers).unwrap();
        let own_jobs = || {
            for units in [2, 3, 8, 61, 1000].into_iter().cycle().take(500) {
                let claimed: Vec<_> = (0..units).map(|_| AtomicU32::new(0)).collect();
                let job = |claims: &mut Claims<'_>| {
                    for unit in claims.flatten() {
                        claimed[unit as usize].fetch_add(1, SeqCst);
                    }
                    if units == 61 {
                        thread::sleep(Duration::from_micros(1));
                    }
                };
                pool.team(units.into(), u64::MAX)
                    .unwrap()
                    .share(units, &job);
                assert!(claimed.iter().all(|count| count.load(SeqCst) == 1));
            }
        };
        thread::scope(|scope| (0..6).for_each(|_| drop(scope.spawn(own_jobs))));
    }
}

#[test]
fn barriers_hold_with_several_devices_submitting_one_recording() {
    let pool = WorkerPool::new(9).unwrap();
    let code = executable(advance, 2, 1);
    let commands = record(&local_sync().unwrap(), |it| {
        for stage in 0..8 {
            it.dispatch(launch(&code, [3, 1, 1], &[stage, 20], slot(0, 0)))?;
            it.dispatch(launch(&code, [13, 1, 1], &[stage, stage], slot(0, 12)))?;
            it.barrier();
        }
        Ok(())
    });
    let submit_many = || {
        let device = local_task(&pool).unwrap();
        for _ in 0..50 {
            let buffer = device.allocate(64).unwrap();
            let table = [Some(buffer.whole())];
            device
                .submit(Submission::new(&commands).bind(&table))
                .unwrap();
            assert_eq!(words(&device, &buffer), [8; 16]);
        }
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(submit_many))));
}

#[test]
fn dropping_the_last_user_ends_the_workers() {
    let pool = WorkerPool::new(8).unwrap();
    let crew = Arc::downgrade(pool.crew());
    let device = local_task(&pool).unwrap();
    drop(pool);
    assert!(crew.upgrade().is_some());
    drop(device);
    assert!(crew.upgrade().is_none());
}
