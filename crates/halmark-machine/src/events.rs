//! The processor's and the kernel's event counters.

use std::io;

/// Counts events in the thread that opens it, and in every thread and process started from there on.
#[derive(Debug)]
pub struct EventCounters(Vec<(String, system::Counter)>);

impl EventCounters {
    /// Opens a counter for each of `names`, which are `perf`'s or libpfm's generic ones, such as
    /// `cycles` or `PAGE-FAULTS`. The error names one that this machine lacks.
    pub fn open(names: &[impl AsRef<str>]) -> io::Result<Self> {
        let open = |name: &str| {
            let plain = name.to_ascii_lowercase().replace('_', "-");
            let prefixes = ["perf::", "perf-count-hw-", "perf-count-sw-"];
            let plain = prefixes
                .iter()
                .fold(&*plain, |rest, it| rest.trim_start_matches(it));
            let counter = system::open(plain)
                .map_err(|cause| io::Error::other(format!("cannot count `{name}`: {cause}")));
            Ok((name.to_owned(), counter?))
        };
        names
            .iter()
            .map(|it| open(it.as_ref()))
            .collect::<io::Result<_>>()
            .map(Self)
    }

    /// The names, as they were given.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|it| &*it.0)
    }

    /// The counts so far, in that order. It fails if they are not whole.
    pub fn read(&mut self) -> io::Result<Vec<u64>> {
        self.0
            .iter_mut()
            .map(|it| system::read(&mut it.1))
            .collect()
    }
}

#[cfg(target_os = "linux")]
mod system {
    pub(super) use perf_event::Counter;
    use perf_event::events::{Cache, CacheOp, CacheResult, Event, Hardware, Software, WhichCache};
    use std::io;

    fn known() -> [(&'static str, Event); 22] {
        let loads = |which, result| {
            Cache {
                which,
                operation: CacheOp::READ,
                result,
            }
            .into()
        };
        [
            ("cycles cpu-cycles", Hardware::CPU_CYCLES.into()),
            ("instructions", Hardware::INSTRUCTIONS.into()),
            ("ref-cycles ref-cpu-cycles", Hardware::REF_CPU_CYCLES.into()),
            (
                "branches branch-instructions",
                Hardware::BRANCH_INSTRUCTIONS.into(),
            ),
            ("branch-misses", Hardware::BRANCH_MISSES.into()),
            ("cache-references", Hardware::CACHE_REFERENCES.into()),
            ("cache-misses", Hardware::CACHE_MISSES.into()),
            (
                "stalled-cycles-frontend",
                Hardware::STALLED_CYCLES_FRONTEND.into(),
            ),
            (
                "stalled-cycles-backend",
                Hardware::STALLED_CYCLES_BACKEND.into(),
            ),
            (
                "l1-dcache-loads",
                loads(WhichCache::L1D, CacheResult::ACCESS),
            ),
            (
                "l1-dcache-load-misses",
                loads(WhichCache::L1D, CacheResult::MISS),
            ),
            (
                "l1-icache-load-misses",
                loads(WhichCache::L1I, CacheResult::MISS),
            ),
            ("llc-loads", loads(WhichCache::LL, CacheResult::ACCESS)),
            ("llc-load-misses", loads(WhichCache::LL, CacheResult::MISS)),
            (
                "dtlb-load-misses",
                loads(WhichCache::DTLB, CacheResult::MISS),
            ),
            ("task-clock", Software::TASK_CLOCK.into()),
            ("cpu-clock", Software::CPU_CLOCK.into()),
            ("page-faults faults", Software::PAGE_FAULTS.into()),
            (
                "minor-faults page-faults-min",
                Software::PAGE_FAULTS_MIN.into(),
            ),
            (
                "major-faults page-faults-maj",
                Software::PAGE_FAULTS_MAJ.into(),
            ),
            ("context-switches cs", Software::CONTEXT_SWITCHES.into()),
            ("cpu-migrations migrations", Software::CPU_MIGRATIONS.into()),
        ]
    }

    pub(super) fn open(name: &str) -> Result<Counter, String> {
        let Some((_, event)) = known()
            .into_iter()
            .find(|it| it.0.split(' ').any(|it| it == name))
        else {
            let names = Vec::from_iter(known().iter().filter_map(|it| it.0.split(' ').next()));
            return Err(format!(
                "there is no such event; choose among {}",
                names.join(", ")
            ));
        };
        // These happen only in the kernel, and would count as zero outside it.
        let is_in_kernel = matches!(
            event,
            Event::Software(Software::CONTEXT_SWITCHES | Software::CPU_MIGRATIONS)
        );
        let mut builder = perf_event::Builder::new().kind(event);
        builder.inherit(true).exclude_kernel(!is_in_kernel);
        let opened = builder.build().and_then(|mut it| it.enable().map(|()| it));
        opened.map_err(|error| match error.kind() {
            io::ErrorKind::PermissionDenied => {
                let level = if is_in_kernel { 1 } else { 2 };
                format!("this user or container may not; it takes `sysctl kernel.perf_event_paranoid={level}`")
            }
            _ => format!("this machine has no such counter ({error}); a virtual one may have only software events, such as task-clock and page-faults"),
        })
    }

    pub(super) fn read(counter: &mut Counter) -> io::Result<u64> {
        let reading = counter.read_count_and_time()?;
        match reading.time_running < reading.time_enabled - reading.time_enabled / 100 {
            true => Err(io::Error::other(
                "the processor could not keep a counter running all the time; ask for fewer, and on a chip with several kinds of core stay on the fast ones",
            )),
            false => Ok(reading.count),
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub(super) type Counter = std::convert::Infallible;

    pub(super) fn open(_: &str) -> Result<Counter, &'static str> {
        Err("only Linux has these counters")
    }

    pub(super) fn read(counter: &mut Counter) -> std::io::Result<u64> {
        match *counter {}
    }
}
