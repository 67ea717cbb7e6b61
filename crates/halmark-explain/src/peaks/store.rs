//! The file that keeps each device's peaks.

use super::Peaks;
use halmark_file::OutputFile;
use halmark_hal::{DeviceInfo, DeviceKind};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::io;
use std::path::Path;

const FILE_NAME: &str = "peaks.json";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Entry {
    device: Value,
    peaks: Peaks,
}

/// All that a device's peaks depend on.
pub(super) fn key(info: &DeviceInfo) -> Value {
    // An affinity mask or a quota can leave fewer processors than workers.
    let processors = (info.kind != DeviceKind::Gpu).then(halmark_cpu::WorkerPool::default_workers);
    json!({
        "description": info.description,
        "driver": info.driver,
        "features": info.features,
        "processors": processors,
        "settings": info.settings,
        "timing": info.timing.to_string(),
        "workers": info.workers,
    })
}

pub(super) fn find(folder: &Path, device: &Value) -> Option<Peaks> {
    let entry = read(folder)?.into_iter().find(|it| it.device == *device);
    entry.map(|it| it.peaks).filter(Peaks::is_whole)
}

pub(super) fn keep(folder: &Path, device: Value, peaks: Peaks) -> io::Result<()> {
    let Some(mut devices) = read(folder) else {
        return Ok(());
    };
    devices.retain(|it| it.device != device);
    devices.push(Entry { device, peaks });
    std::fs::create_dir_all(folder)?;
    let file = json!({ "version": VERSION, "devices": devices });
    OutputFile::open(folder.join(FILE_NAME))?.write(|out| writeln!(out, "{file:#}"))
}

/// A file that is absent or damaged has no entries. `None` if it is of a newer version.
fn read(folder: &Path) -> Option<Vec<Entry>> {
    let bytes = std::fs::read(folder.join(FILE_NAME)).unwrap_or_default();
    let file: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let is_newer = file["version"].as_u64() > Some(VERSION);
    (!is_newer).then(|| Vec::deserialize(&file["devices"]).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::peaks::tests::peaks;
    use halmark_hal::TimingMethod;

    fn gpu(driver: &str) -> Value {
        let mut info = DeviceInfo::new(
            "vulkan://0",
            DeviceKind::Gpu,
            TimingMethod::DeviceTimestamps,
        );
        (info.description, info.driver) = ("A GPU".into(), Some(driver.into()));
        key(&info)
    }

    #[test]
    fn each_device_keeps_its_latest_peaks() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("new");
        for (driver, rate) in [("1", 1.0), ("2", 2.0), ("1", 3.0), ("3", -1.0)] {
            keep(&folder, gpu(driver), peaks(rate, 5.0)).unwrap();
        }
        let found = ["1", "2", "3", "4"].map(|driver| find(&folder, &gpu(driver)));
        assert_eq!(
            found,
            [Some(peaks(3.0, 5.0)), Some(peaks(2.0, 5.0)), None, None]
        );
    }

    #[test]
    fn a_damaged_file_is_replaced_and_a_newer_one_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(FILE_NAME);
        let newer = r#"{"version": 2}"#;
        for text in ["{\"vers", "[1]", r#"{"version": 1, "devices": [3]}"#, newer] {
            std::fs::write(&path, text).unwrap();
            assert_eq!(find(folder.path(), &gpu("1")), None);
            keep(folder.path(), gpu("1"), peaks(1.0, 1.0)).unwrap();
            assert_eq!(find(folder.path(), &gpu("1")).is_some(), text != newer);
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), newer);
    }

    #[test]
    fn a_file_of_version_1_opens() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats/peaks-v1");
        assert_eq!(find(&folder, &gpu("1")), Some(peaks(2e12, 3e11)));
    }
}
