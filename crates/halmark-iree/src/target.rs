//! What a module was compiled for.
//!
//! The only record of that is the message with which its initializer fails when no device fits.

use halmark_text::inert;
use std::collections::HashSet;
use std::fmt;

/// A device that a module looks for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceTarget {
    /// The module's own name for it, such as `__device_0`.
    pub symbol: String,
    /// The kinds of device that will do, such as `local` or `vulkan`, in order of preference.
    pub kinds: Vec<String>,
    /// The kernels that the module has for it.
    pub executables: Vec<ExecutableTarget>,
}

/// What a set of kernels was compiled for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExecutableTarget {
    /// The format, such as `embedded-elf-x86_64`.
    pub format: String,
    /// The processor, such as `znver4` or `rdna3`.
    pub processor: Option<String>,
    /// The CPU features that the kernels may use, by LLVM's names.
    pub cpu_features: Vec<String>,
}

impl fmt::Display for ExecutableTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&inert(&self.format))?;
        self.processor
            .iter()
            .try_for_each(|processor| write!(f, " for {}", inert(processor)))
    }
}

impl fmt::Display for DeviceTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&inert(&self.kinds.join(" or ")))?;
        let executables: Vec<_> = self.executables.iter().map(ToString::to_string).collect();
        if executables.is_empty() {
            return Ok(());
        }
        write!(f, " ({})", executables.join(", "))
    }
}

pub(crate) fn parse(message: &str) -> Option<DeviceTarget> {
    let (symbol, attribute) = message
        .strip_prefix("HAL device `")?
        .split_once("` not found or unavailable:")?;
    let after = |marker| attribute.split(marker).skip(1);
    Some(DeviceTarget {
        symbol: symbol.into(),
        kinds: after("#hal.device.target<")
            .filter_map(first_quoted)
            .map(Into::into)
            .collect(),
        executables: after("#hal.executable.target<")
            .filter_map(parse_executable)
            .collect(),
    })
}

/// Reads `"backend", "format", {cpu = "…", cpu_features = "…"}`.
fn parse_executable(text: &str) -> Option<ExecutableTarget> {
    let value = |key| first_quoted(text.split_once(key)?.1).filter(|value| !value.is_empty());
    // A feature may be listed several times, and the last mention counts.
    let mut seen = HashSet::new();
    let mut cpu_features: Vec<String> = (value("cpu_features = ").unwrap_or_default().rsplit(','))
        .filter(|mention| seen.insert(mention.get(1..)))
        .filter_map(|mention| mention.strip_prefix('+').map(Into::into))
        .collect();
    cpu_features.reverse();
    Some(ExecutableTarget {
        format: text.split('"').nth(3)?.into(),
        processor: value("cpu = ").or_else(|| value("arch = ")).map(Into::into),
        cpu_features,
    })
}

fn first_quoted(text: &str) -> Option<&str> {
    text.split('"').nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_kinds_formats_and_the_last_word_on_each_feature() {
        let target = parse(
            r#"HAL device `a` not found or unavailable: #hal.device.select<[#hal.device.target<"local",
            [#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64", {cpu = "znver1",
            cpu_features = "+avx,+xop,-fma,+avx,-xop,+fma"}>]>, #hal.device.target<"vulkan",
            [#hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {info = <arch = "rdna3">}>]>]>"#,
        )
        .unwrap();
        assert_eq!(target.executables[0].cpu_features, ["avx", "fma"]);
        assert_eq!(
            target.to_string(),
            "local or vulkan (embedded-elf-x86_64 for znver1, vulkan-spirv-fb for rdna3)"
        );
    }

    #[test]
    fn other_failures_are_no_targets() {
        assert_eq!(parse("HAL device `a` does not support any variant"), None);
    }
}
