//! A folder with a manifest and a cache, and a device to tune on.

use crate::fake::{Fake, SHADER};
use halmark_graph::manifest::{Manifest, Settings};
use halmark_hal::Device;
use halmark_tune::cache::CacheFile;
use halmark_tune::{Error, KernelReport, Options, Progress, Report, label, tune};
use std::ops::ControlFlow;
use std::sync::Arc;
use tempfile::TempDir;

/// Kernel `a` from `x` to `y`.
pub(crate) const ONE_STEP: &str = r#"{ kernel = "a", bind = { src = "x", dst = "y" } }"#;
/// Kernel `a` from `x` to `tmp`, then `b` from there to `y`.
pub(crate) const TWO_STEPS: &str = r#"{ kernel = "a", bind = { src = "x", dst = "tmp" } },
    { kernel = "b", bind = { src = "tmp", dst = "y" } }"#;

pub(crate) struct Project {
    folder: TempDir,
    pub(crate) fake: Arc<Fake>,
    pub(crate) settings: Settings,
    pub(crate) options: Options,
}

impl Project {
    /// `kernels` are `a` and perhaps `b`, each as its entry point and further lines.
    pub(crate) fn new(kernels: &[(&str, &str)], steps: &str) -> Self {
        let project = Self {
            folder: TempDir::new().unwrap(),
            fake: Fake::new(),
            settings: Settings::new(),
            options: Options::default(),
        };
        std::fs::write(project.folder.path().join("k.wgsl"), SHADER).unwrap();
        project.rewrite(kernels, steps);
        project
    }

    pub(crate) fn rewrite(&self, kernels: &[(&str, &str)], steps: &str) {
        let mut text = String::from("format = 1\n");
        for name in ["x", "tmp", "y"] {
            text += &format!("buffers.{name} = {{ type = 'f32', shape = [8] }}\n");
        }
        text += &format!("[functions.main]\ninputs = ['x']\noutputs = ['y']\nsteps = [{steps}]\n");
        for (name, (entry, lines)) in ["a", "b"].iter().zip(kernels) {
            text += &format!(
                "[kernels.{name}]\nsource = 'k.wgsl'\nentry = '{entry}'\nworkgroups = [1]\n{lines}\n"
            );
        }
        std::fs::write(self.folder.path().join("m.toml"), text).unwrap();
    }

    pub(crate) fn manifest(&self) -> Manifest {
        Manifest::open(self.folder.path().join("m.toml")).unwrap()
    }

    pub(crate) fn cache(&self) -> CacheFile {
        CacheFile::new(self.folder.path().join("cache.json"))
    }

    pub(crate) fn observe(
        &self,
        observer: impl FnMut(&Progress<'_>) -> ControlFlow<()>,
    ) -> Result<Report, Error> {
        let device = Device::new(self.fake.clone());
        let (manifest, cache) = (self.manifest(), self.cache());
        tune(
            &device,
            &manifest,
            &self.settings,
            &cache,
            &self.options,
            observer,
        )
    }

    pub(crate) fn try_tune(&self) -> Result<Report, Error> {
        self.observe(|_| ControlFlow::Continue(()))
    }

    /// The report on the first kernel.
    #[track_caller]
    pub(crate) fn tune(&self) -> KernelReport {
        self.try_tune().unwrap().kernels.remove(0)
    }
}

pub(crate) fn winner(kernel: &KernelReport) -> String {
    label(&kernel.selected.values)
}

pub(crate) fn rejected(kernel: &KernelReport) -> Vec<String> {
    kernel.rejected.iter().map(|it| label(&it.values)).collect()
}
