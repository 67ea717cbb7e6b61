//! `cargo xtask headers`: lets a C++ compiler hold each line of the drivers' table to the vendors' headers.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use halmark_tests::venv::Venv;
use halmark_tests::{Invocation, packages, workspace};

const NVIDIA: [&str; 2] = [
    "nvidia-cuda-runtime-cu12==12.9.79",
    "nvidia-nvml-dev-cu12==12.9.79",
];

/// Two types are alike if a call passes them alike, and what they point to has one size.
const PRELUDE: &str = "
#define __HIP_PLATFORM_AMD__
#define __HIP_DISABLE_CPP_FUNCTIONS__
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <cuda.h>
#include <nvml.h>
#include <hip/hip_runtime_api.h>
#if HIP_VERSION_MAJOR >= 6
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
#define hipGetDeviceProperties hipGetDevicePropertiesR0000
#else
typedef hipDeviceProp_t hipDeviceProp_tR0000;
#define hipEventDisableSystemFence 0x20000000 // It is newer than these headers.
#endif
template <class A, class B> constexpr bool alike = sizeof(A) == sizeof(B) && !std::is_pointer_v<A> && std::is_floating_point_v<A> == std::is_floating_point_v<B>;
template <class A, class B> constexpr bool alike<A *, B *> = alike<std::remove_cv_t<A>, std::remove_cv_t<B>>;
template <class B> constexpr bool alike<void, B> = std::is_void_v<B>;
template <class R, class... A, class S, class... B> constexpr bool alike<R(A...), S(B...)> = alike<R, S> && (alike<A, B> && ...);
";

/// `hip` is a folder with `hip/hip_runtime_api.h`. By default it is Debian's.
pub(crate) fn check(hip: Option<&str>) -> Result<()> {
    let table =
        fs::read_to_string(workspace::root().join("crates/halmark-native/src/cuda/api.rs"))?;
    let (mut source, mut count) = (PRELUDE.to_owned(), 0);
    let lines = table
        .lines()
        .map(str::trim)
        .filter(|it| !it.starts_with(['$', '/']));
    for (_, line) in lines.filter_map(|it| it.strip_suffix(';')?.split_once(": ")) {
        for claim in claims(line)? {
            writeln!(source, "static_assert({claim});")?;
            count += 1;
        }
    }
    ensure!(count > 100, "the table was not understood");
    let folder = workspace::target_dir().join("headers");
    let hip = match hip {
        Some(given) => PathBuf::from(given),
        None if folder.join("root/usr/include/hip").exists() => folder.join("root/usr/include"),
        None => packages::from_debian(&folder, &["libamdhip64-dev"], false)?.join("usr/include"),
    };
    let nvidia = Venv::install("nvidia-headers", &NVIDIA.map(String::from))?
        .site_packages()?
        .join("nvidia");
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("check.cc"), source)?;
    Invocation::new("c++")
        .args(["-std=c++17", "-fsyntax-only", "-w"])
        .path_arg("-I", nvidia.join("cuda_runtime/include"))
        .path_arg("-I", nvidia.join("nvml_dev/include"))
        .path_arg("-I", hip)
        .arg(folder.join("check.cc"))
        .try_success()?;
    println!("{count} signatures and constants agree with the headers.");
    Ok(())
}

/// What a line says of each vendor, in C++.
fn claims(line: &str) -> Result<Vec<String>> {
    if let Some((value, names)) = line
        .split_once(" = ")
        .and_then(|it| it.1.split_once(", \""))
    {
        let values = value.trim_matches(['[', ']']).split(", ").cycle();
        let names = names.split(" | ").map(|it| it.trim_matches('"'));
        return Ok(names
            .zip(values)
            .map(|(name, value)| format!("{name} == {value}"))
            .collect());
    }
    let Some(((symbols, arguments), result)) = line
        .split_once(") -> ")
        .and_then(|it| Some((it.0.split_once(" (")?, it.1)))
    else {
        return Ok(Vec::new());
    };
    let arguments = arguments
        .split_terminator(", ")
        .map(c_type)
        .collect::<Result<Vec<_>>>()?;
    let ours = format!("{}({})", c_type(result)?, arguments.join(", "));
    Ok(symbols
        .split(" | ")
        .map(|symbol| format!("alike<{ours}, decltype({symbol})>"))
        .collect())
}

fn c_type(rust: &str) -> Result<String> {
    if let Some(target) = rust.strip_prefix("*mut ").or(rust.strip_prefix("*const ")) {
        return Ok(format!("std::add_pointer_t<{}>", c_type(target)?));
    } else if let Some(array) = rust.strip_prefix('[') {
        let (element, length) = array
            .trim_end_matches(']')
            .split_once("; ")
            .context("no length")?;
        return Ok(format!("{}[{length}]", c_type(element)?));
    }
    Ok(match rust {
        "u8" | "c_char" => "char",
        "u16" => "uint16_t",
        "i32" | "u32" => "int32_t",
        "u64" | "usize" => "uint64_t",
        "f32" => "float",
        "c_void" => "void",
        "Callback" => "void (*)(uint64_t, int32_t, void *)",
        _ => bail!("the type {rust} is unknown"),
    }
    .into())
}
