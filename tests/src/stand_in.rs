//! Stand-ins for CUDA's and HIP's drivers. They run no kernel, so they prove the calls that a
//! runtime makes, and never a result or a time. `tests/fixtures/stand_in.c` lists their settings.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::{Invocation, Target, cache, workspace};

/// Each device's name, and what its stand-in can load.
pub const DEVICES: [(&str, Target); 2] = [("cuda", Target::Cuda), ("hip", Target::Hip)];

/// Each library by the name that halmark asks for, and what makes the source that library.
pub const LIBRARIES: [(&str, &str); 3] = [
    ("libcuda.so.1", "-DCUDA"),
    ("libamdhip64.so", "-DHIP"),
    ("libnvidia-ml.so.1", "-DNVML"),
];

/// The folder of the libraries, which are built if need be.
pub fn folder() -> Result<PathBuf> {
    let source = workspace::root().join("tests/fixtures/stand_in.c");
    let built = cache::file("stand-ins", &[fs::read_to_string(&source)?], |marker| {
        let folder = marker
            .parent()
            .and_then(Path::parent)
            .context("no cache folder")?;
        for (name, kind) in LIBRARIES {
            Invocation::new("cc")
                .args([
                    "-shared",
                    "-fPIC",
                    "-pthread",
                    "-O1",
                    "-Wall",
                    "-Werror",
                    "-Wl,-Bsymbolic",
                    kind,
                ])
                .arg(format!("-Wl,-soname,{name}"))
                .arg(&source)
                .path_arg("-o", folder.join(name))
                .try_success()?;
        }
        // This is the name that IREE asks for.
        fs::copy(folder.join("libcuda.so.1"), folder.join("libcuda.so"))?;
        Ok(fs::write(marker, "")?)
    })?;
    Ok(built.parent().context("no cache folder")?.into())
}
