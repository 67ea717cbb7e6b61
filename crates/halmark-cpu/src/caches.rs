//! The sizes of the processor's caches, as the system tells them.

use std::collections::BTreeMap;
use std::fs::{read_dir, read_to_string};
use std::path::Path;
use std::sync::OnceLock;

/// One level of the caches that hold data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cache {
    /// 1 for the nearest to a core.
    pub level: u32,
    /// What one cache holds. Where the cores differ, it is the largest.
    pub bytes: usize,
    /// How many the machine has: one for each core, or fewer if cores share them.
    pub count: usize,
}

/// The host's data caches from the nearest outwards. Only Linux tells; elsewhere there are none.
pub fn caches() -> &'static [Cache] {
    static CACHES: OnceLock<Vec<Cache>> = OnceLock::new();
    CACHES.get_or_init(|| read(Path::new("/sys/devices/system/cpu")))
}

fn read(processors: &Path) -> Vec<Cache> {
    let entries = |folder: &Path| read_dir(folder).into_iter().flatten().flatten();
    let describe = |folder: &Path| {
        let text = |name| Some(read_to_string(folder.join(name)).ok()?.trim().to_owned());
        text("type").filter(|kind| kind != "Instruction")?;
        let level: u32 = text("level")?.parse().ok()?;
        let kib: usize = text("size")?.strip_suffix('K')?.parse().ok()?;
        (kib > 0).then_some(((level, text("shared_cpu_list")?), kib << 10))
    };
    // Every processor that shares a cache lists it.
    let distinct: BTreeMap<_, _> = entries(processors)
        .flat_map(|processor| entries(&processor.path().join("cache")))
        .filter_map(|cache| describe(&cache.path()))
        .collect();
    let distinct = Vec::from_iter(distinct.into_iter().map(|((level, _), size)| (level, size)));
    let levels = distinct.chunk_by(|left, right| left.0 == right.0);
    Vec::from_iter(levels.map(|alike| Cache {
        level: alike[0].0,
        bytes: alike.iter().fold(0, |most, it| most.max(it.1)),
        count: alike.len(),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_cache_counts_once_and_instructions_not_at_all() {
        let root = tempfile::tempdir().unwrap();
        for (folder, texts) in [
            ("cpu0/cache/index0", ["Data", "1", "32K", "0"]),
            ("cpu0/cache/index1", ["Instruction", "1", "64K", "0"]),
            ("cpu0/cache/index2", ["Unified", "2", "512K", "0-1"]),
            ("cpu1/cache/index0", ["Data", "1", "48K", "1"]),
            ("cpu1/cache/index2", ["Unified", "2", "512K", "0-1"]),
        ] {
            let folder = root.path().join(folder);
            std::fs::create_dir_all(&folder).unwrap();
            for (name, text) in ["type", "level", "size", "shared_cpu_list"]
                .iter()
                .zip(texts)
            {
                std::fs::write(folder.join(name), format!("{text}\n")).unwrap();
            }
        }
        let found = read(root.path()).into_iter();
        let found = Vec::from_iter(found.map(|it| (it.level, it.bytes >> 10, it.count)));
        assert_eq!(found, [(1, 48, 2), (2, 512, 1)]);
        assert_eq!(read(&root.path().join("absent")), []);
    }
}
