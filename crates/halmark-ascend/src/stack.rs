//! The folder that a device and its software's versions name.

use crate::Python;
use crate::error::{Error, ErrorKind, Result};
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

/// The first is the default.
const DEVICES: [&str; 8] = [
    "ATLAS_800_A3_752T_128G_DIE",
    "ATLAS_800_A3_560T_128G_DIE",
    "ATLAS_800_A2_376T_64G",
    "ATLAS_800_A2_313T_64G",
    "ATLAS_800_A2_280T_64G",
    "ATLAS_800_A2_280T_64G_PCIE",
    "ATLAS_800_A2_280T_32G_PCIE",
    "TEST_DEVICE",
];
const PACKAGES: [&str; 3] = ["vllm", "torch", "cann"];
const CANN_VARIABLES: [&str; 4] = [
    "ASCEND_HOME_PATH",
    "ASCEND_TOOLKIT_HOME",
    "ASCEND_TOOLKIT_HOME_PATH",
    "ASCEND_INSTALL_PATH",
];

/// A device and the software on it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stack {
    /// One of the Atlas 800 models; by default `ATLAS_800_A3_752T_128G_DIE`.
    pub device: Option<String>,
    /// The version of vllm-ascend, or, without the other two, the folder's whole name.
    pub vllm_version: Option<String>,
    /// The version of torch.
    pub torch_version: Option<String>,
    /// The version of CANN.
    pub cann_version: Option<String>,
}

impl Stack {
    /// `<data root>/<device>/vllm_ascend/vllm<V>_torch<T>_cann<C>`, which need not exist.
    ///
    /// Versions that are not given come from the packages of `python`, and from CANN's files.
    ///
    /// # Errors
    /// If the device or a version is not valid, or a version cannot be detected.
    pub fn folder(&self, data_root: &Path, python: &Python) -> Result<PathBuf> {
        let device = self.device.as_deref().unwrap_or(DEVICES[0]);
        if !DEVICES.contains(&device) {
            let known = DEVICES.join(", ");
            let message = format!("unknown device `{device}`; the devices are {known}");
            return Err(Error::new(ErrorKind::InvalidOption, message));
        }
        let name = self.folder_name(python)?;
        Ok(data_root.join(device).join("vllm_ascend").join(name))
    }

    fn folder_name(&self, python: &Python) -> Result<String> {
        let given = [&self.vllm_version, &self.torch_version, &self.cann_version];
        let given = given.map(|version| version.as_deref().map(str::trim));
        let mut versions = [None, None, None];
        for (index, text) in given.iter().enumerate() {
            let Some(text) = text else { continue };
            let package = PACKAGES[index];
            versions[index] = Some(normalize(package, text).ok_or_else(|| {
                let message = format!(
                    "`{text}` is no {package} version: give letters and digits, joined by single \
                     `.`, `_`, `+` or `-`"
                );
                Error::new(ErrorKind::InvalidOption, message)
            })?);
        }
        match given {
            [Some(name), None, None] if is_folder_name(name) => return Ok(name.into()),
            [Some(name), ..] if is_folder_name(name) => {
                let message = format!("`{name}` names a whole folder, so give no other version");
                return Err(Error::new(ErrorKind::InvalidOption, message));
            }
            _ => {}
        }
        if versions.contains(&None) {
            detect(&mut versions, python);
        }
        if let [Some(vllm), Some(torch), Some(cann)] = &versions {
            return Ok(format!("vllm{vllm}_torch{torch}_cann{cann}"));
        }
        let unknown = unknown(&versions);
        let flags = Vec::from_iter(unknown.iter().map(|name| format!("--{name}-version")));
        let message = format!(
            "cannot detect the version of {}; give {}, or name the folder with --database-path",
            unknown.join(", "),
            flags.join(", "),
        );
        Err(Error::new(ErrorKind::Environment, message))
    }
}

fn is_folder_name(text: &str) -> bool {
    text.starts_with("vllm") && text.contains("_torch") && text.contains("_cann")
}

fn unknown(versions: &[Option<String>; 3]) -> Vec<&'static str> {
    let pairs = PACKAGES.into_iter().zip(versions);
    Vec::from_iter(pairs.filter_map(|(package, version)| version.is_none().then_some(package)))
}

/// The version as a folder's name has it, if `text` is one.
fn normalize(package: &str, text: &str) -> Option<String> {
    let is_group = |it: &str| !it.is_empty() && it.bytes().all(|it| it.is_ascii_alphanumeric());
    if !text.split(['.', '_', '+', '-']).all(is_group) {
        return None;
    }
    let without = |prefix: &str| {
        let (head, rest) = text.split_at_checked(prefix.len())?;
        head.eq_ignore_ascii_case(prefix).then_some(rest)
    };
    let version = without(package)
        .or_else(|| without("v").filter(|_| package == "vllm"))
        .unwrap_or(text);
    let version = match version.split_once('+') {
        Some((public, _)) if package == "torch" => public,
        _ => version,
    };
    (!version.is_empty()).then(|| version.into())
}

fn detect(versions: &mut [Option<String>; 3], python: &Python) {
    let answers = python.probe(&unknown(versions), &AtomicBool::new(false));
    for (package, version) in PACKAGES.into_iter().zip(versions.iter_mut()) {
        if version.is_none() {
            *version = answers.get(package).and_then(|it| normalize(package, it));
        }
    }
    let [.., cann] = versions;
    if cann.is_none() {
        *cann = cann_roots().find_map(|root| cann_version_under(&root));
    }
}

fn cann_roots() -> impl Iterator<Item = PathBuf> {
    let named = CANN_VARIABLES.into_iter().filter_map(env::var_os);
    let usual = [Some(PathBuf::from("/usr/local")), env::home_dir()];
    let usual = usual.into_iter().flatten().map(|it| it.join("Ascend"));
    let named = named.filter(|root| !root.is_empty()).map(PathBuf::from);
    named.chain(usual)
}

fn cann_version_under(root: &Path) -> Option<String> {
    let platform = format!("{}-linux", env::consts::ARCH);
    // The toolkits come first, since a `version.info` beside them can be the driver's.
    let toolkits = ["cann", "ascend-toolkit/latest", "latest", ""].map(|it| root.join(it));
    let folders = toolkits
        .iter()
        .flat_map(|it| [it.clone(), it.join(&platform)]);
    folders
        .flat_map(|it| ["version.info", "ascend_toolkit_install.info"].map(|name| it.join(name)))
        .find_map(|file| version_in(&halmark_text::decode(&fs::read(file).ok()?)?))
}

fn version_in(info: &str) -> Option<String> {
    let entries = info.lines().filter_map(|line| line.split_once('='));
    entries
        .filter(|(key, _)| key.trim().eq_ignore_ascii_case("version"))
        .find_map(|(_, value)| normalize("cann", value.trim().trim_matches('"')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_lose_their_prefixes_and_cannot_name_another_folder() {
        for (package, text, version) in [
            ("vllm", "VLLM0.18.0", Some("0.18.0")),
            ("vllm", "v0.18.0rc1+a3", Some("0.18.0rc1+a3")),
            ("torch", "Torch2.9.0+cpu", Some("2.9.0")),
            ("cann", "cann8.3.RC1", Some("8.3.RC1")),
            ("cann", "v8", Some("v8")),
            ("cann", "cann", None),
            ("cann", "8..5", None),
            ("cann", "8.5.", None),
            ("vllm", "../1", None),
            ("torch", "", None),
        ] {
            assert_eq!(normalize(package, text).as_deref(), version, "{text}");
        }
    }

    #[test]
    fn only_the_version_entry_of_an_info_file_counts() {
        let info = "innerversion=V100R001\nversion_dir=x\r\nVersion = \"8.5.0\"\r\n";
        assert_eq!(version_in(info).as_deref(), Some("8.5.0"));
        assert_eq!(version_in("version=\n"), None);
    }
}
