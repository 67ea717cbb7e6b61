//! Reads the host's part of a [`Context`].

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use chrono::{Local, SecondsFormat};

use crate::{Cache, Context};

/// The bit of a Linux process's personality that turns address randomisation off.
const ADDR_NO_RANDOMIZE: u32 = 0x0004_0000;

impl Context {
    /// Describes this host, now. It reads a few small files and measures nothing.
    ///
    /// Clock rate, caches, load, scaling and ASLR are known on Linux only.
    pub fn from_host() -> Self {
        let mut context = Context::default();
        context.date = Local::now().to_rfc3339_opts(SecondsFormat::Secs, false);
        context.host_name = gethostname::gethostname().to_string_lossy().into_owned();
        if let Some(executable) = std::env::args_os().next() {
            context.executable = executable.to_string_lossy().into_owned();
        }
        context.num_cpus = std::thread::available_parallelism().map_or(1, usize::from);
        context.library_version = concat!("halmark ", env!("CARGO_PKG_VERSION")).to_owned();
        context.debug_build = cfg!(debug_assertions);
        if cfg!(any(target_os = "linux", target_os = "android")) {
            read_linux(Path::new("/"), &mut context);
        }
        context
    }
}

fn read_linux(root: &Path, context: &mut Context) {
    let cpus = root.join("sys/devices/system/cpu");
    let proc = root.join("proc");
    if let Some(online) = read(&cpus, "online").and_then(|list| count_cpu_list(&list)) {
        context.num_cpus = online;
    }
    context.mhz_per_cpu = read(&cpus, "cpu0/cpufreq/cpuinfo_max_freq")
        .and_then(|khz| Some(khz.parse::<f64>().ok()? / 1e3))
        .or_else(|| cpuinfo_mhz(&proc));
    context.cpu_scaling_enabled = scaling_enabled(&cpus);
    context.aslr_enabled = aslr_enabled(&proc);
    context.caches = (0..)
        .map(|index| cpus.join(format!("cpu0/cache/index{index}")))
        .take_while(|folder| folder.is_dir())
        .filter_map(|folder| cache(&folder))
        .collect();
    context.load_avg = read(&proc, "loadavg")
        .unwrap_or_default()
        .split_whitespace()
        .take(3)
        .map_while(|load| load.parse().ok())
        .collect();
}

fn read(folder: &Path, file: &str) -> Option<String> {
    Some(
        fs::read_to_string(folder.join(file))
            .ok()?
            .trim()
            .to_owned(),
    )
}

/// Counts the CPUs of a list such as `0-3,8`.
fn count_cpu_list(list: &str) -> Option<usize> {
    list.split(',').try_fold(0usize, |count, range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let span = last
            .parse::<usize>()
            .ok()?
            .checked_sub(first.parse().ok()?)?;
        count.checked_add(span)?.checked_add(1)
    })
}

fn cpuinfo_mhz(proc: &Path) -> Option<f64> {
    // The kernel writes this file as it is read, CPU by CPU, so stop at the first.
    let line = BufReader::new(File::open(proc.join("cpuinfo")).ok()?)
        .lines()
        .map_while(Result::ok)
        .find(|line| line.starts_with("cpu MHz"))?;
    line.split_once(':')?.1.trim().parse().ok()
}

fn scaling_enabled(cpus: &Path) -> Option<bool> {
    let mut governors = fs::read_dir(cpus)
        .ok()?
        .filter_map(|entry| read(&entry.ok()?.path(), "cpufreq/scaling_governor"));
    Some(governors.any(|governor| governor != "performance"))
}

fn aslr_enabled(proc: &Path) -> Option<bool> {
    let personality =
        read(proc, "self/personality").and_then(|bits| u32::from_str_radix(&bits, 16).ok());
    if personality.is_some_and(|bits| bits & ADDR_NO_RANDOMIZE != 0) {
        return Some(false);
    }
    read(proc, "sys/kernel/randomize_va_space").map(|level| level != "0")
}

fn cache(folder: &Path) -> Option<Cache> {
    let kib: u64 = read(folder, "size")?.strip_suffix('K')?.parse().ok()?;
    let sharing = read(folder, "shared_cpu_list").and_then(|list| count_cpu_list(&list));
    Some(Cache::new(
        read(folder, "type")?,
        read(folder, "level")?.parse().ok()?,
        kib.checked_mul(1024)?,
        sharing.unwrap_or(0),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn host_with(files: &[(&str, &str)]) -> Context {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = root
                .path()
                .join(path.replace("CPUS", "sys/devices/system/cpu"));
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        }
        let mut context = Context::default();
        read_linux(root.path(), &mut context);
        context
    }

    #[test]
    fn reads_a_workstation() {
        let host = host_with(&[
            ("CPUS/online", "0-5,8,10-12"),
            ("CPUS/cpu0/cpufreq/cpuinfo_max_freq", "4200500"),
            ("CPUS/cpu0/cpufreq/scaling_governor", "performance"),
            ("CPUS/cpu8/cpufreq/scaling_governor", "powersave"),
            ("CPUS/cpu0/cache/index0/type", "Data"),
            ("CPUS/cpu0/cache/index1/type", "Unified"),
            ("CPUS/cpu0/cache/index1/level", "2"),
            ("CPUS/cpu0/cache/index1/size", "512K"),
            ("CPUS/cpu0/cache/index1/shared_cpu_list", "0,8"),
            ("proc/loadavg", "0.50 1.25 2.00 1/99 4242"),
            ("proc/self/personality", "00000000"),
            ("proc/sys/kernel/randomize_va_space", "2"),
        ]);
        assert_eq!(host.num_cpus, 10);
        assert_eq!(host.mhz_per_cpu, Some(4200.5));
        assert_eq!(host.cpu_scaling_enabled, Some(true));
        assert_eq!(host.aslr_enabled, Some(true));
        assert_eq!(host.caches, [Cache::new("Unified", 2, 524_288, 2)]);
        assert_eq!(host.load_avg, [0.5, 1.25, 2.0]);
    }

    #[test]
    fn reads_a_virtual_machine_without_aslr() {
        let host = host_with(&[
            ("CPUS/online", "0"),
            ("proc/cpuinfo", "processor\t: 0\ncpu MHz\t\t: 1800.250"),
            ("proc/self/personality", "00040000"),
            ("proc/sys/kernel/randomize_va_space", "2"),
        ]);
        assert_eq!(host.num_cpus, 1);
        assert_eq!(host.mhz_per_cpu, Some(1800.25));
        assert_eq!(host.cpu_scaling_enabled, Some(false));
        assert_eq!(host.aslr_enabled, Some(false));
    }

    #[test]
    fn missing_files_leave_facts_unknown() {
        assert_eq!(host_with(&[]), Context::default());
    }

    #[test]
    fn this_host_has_a_dated_context() {
        let host = Context::from_host();
        chrono::DateTime::parse_from_rfc3339(&host.date).unwrap();
        assert_eq!(host.date.len(), "2030-01-02T03:04:05+00:00".len());
        assert!(host.num_cpus >= 1);
        assert!(host.executable.contains("halmark_report"));
    }
}
