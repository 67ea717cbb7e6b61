//! Turns for the processes that ask for them, so that no two measure on one core.

use std::fs::{File, TryLockError};
use std::io;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(100);

/// A lock on each processor that this process may use. The system frees them if it dies.
#[derive(Debug)]
pub struct Reservation(#[expect(dead_code, reason = "they are only held")] Vec<File>);

impl Reservation {
    /// Takes the locks. While another process holds one, it waits until `goes_on` returns `false`.
    pub fn take(mut goes_on: impl FnMut() -> bool) -> io::Result<Option<Self>> {
        let mut locks = Vec::new();
        // Every process takes the locks in the same order, which rules out a deadlock.
        for processor in processors() {
            let path = std::env::temp_dir().join(format!("halmark-core-{processor}.lock"));
            // Another user's file cannot be written, but it can be locked.
            let file = File::open(&path)
                .or_else(|_| File::create(&path))
                .or_else(|error| File::open(&path).or(Err(error)));
            let file = file.map_err(|error| {
                io::Error::other(format!(
                    "cannot create {}: {error}; set TMPDIR to a folder of this machine",
                    path.display()
                ))
            })?;
            while let Err(refusal) = file.try_lock() {
                match refusal {
                    TryLockError::WouldBlock if goes_on() => std::thread::sleep(POLL),
                    TryLockError::WouldBlock => return Ok(None),
                    TryLockError::Error(error) => return Err(error),
                }
            }
            locks.push(file);
        }
        Ok(Some(Self(locks)))
    }
}

/// The cores that this process may use, each named by its first hardware thread. Where that is
/// unknown, one number stands for all.
fn processors() -> std::collections::BTreeSet<usize> {
    #[cfg(target_os = "linux")]
    if let Ok(allowed) = rustix::thread::sched_getaffinity(None) {
        let core = |processor: usize| {
            let list = std::fs::read_to_string(format!(
                "/sys/devices/system/cpu/cpu{processor}/topology/thread_siblings_list"
            ));
            list.ok()
                .and_then(|it| it.trim().split([',', '-']).next()?.parse().ok())
                .unwrap_or(processor)
        };
        return (0..rustix::thread::CpuSet::MAX_CPU)
            .filter(|&it| allowed.is_set(it))
            .map(core)
            .collect();
    }
    [0].into()
}
