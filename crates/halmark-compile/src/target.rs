//! What a model is compiled for.

/// The compiler's flags, and what else decides the code that they give.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Target {
    pub(crate) flags: Vec<String>,
    /// Identifies the processor, since the flag value `host` gives different code on each.
    pub(crate) processor: String,
    pub(crate) has_own_flags: bool,
}

impl Target {
    /// This machine's processor, with all its features. `identity` tells it from other ones.
    pub fn host_cpu(identity: &str) -> Self {
        let flags = [
            "--iree-hal-target-device=local",
            "--iree-hal-local-target-device-backends=llvm-cpu",
            "--iree-llvmcpu-target-cpu=host",
        ];
        Self {
            flags: flags.map(Into::into).into(),
            processor: identity.into(),
            has_own_flags: false,
        }
    }

    /// A processor that the compiler cannot look at, by Rust's name for its architecture and LLVM's
    /// for its features.
    pub fn cpu(architecture: &str, features: &[String], identity: &str) -> Self {
        let features = Vec::from_iter(features.iter().map(|it| format!("+{it}"))).join(",");
        let mut target = Self::host_cpu(identity).with_flags(&[
            format!("--iree-llvmcpu-target-triple={architecture}-unknown-linux-gnu"),
            "--iree-llvmcpu-target-cpu=generic".into(),
            format!("--iree-llvmcpu-target-cpu-features={features}"),
        ]);
        target.has_own_flags = false;
        target
    }

    /// Any device of one of IREE's kinds, such as `vulkan`.
    pub fn device(kind: &str) -> Self {
        Self {
            flags: vec![format!("--iree-hal-target-device={kind}")],
            ..Self::default()
        }
    }

    /// The GPU that `flags` name, which come from its device and not from the user.
    pub fn chip(flags: &[String]) -> Self {
        Self {
            flags: flags.into(),
            ..Self::default()
        }
    }

    /// The flags.
    pub fn flags(&self) -> &[String] {
        &self.flags
    }

    /// The flags, with the files that they name as absolute paths.
    pub fn portable_flags(&self) -> Vec<String> {
        let portable = |flag: &String| {
            let (name, value) = split_value(flag);
            // A bare word such as `host` is no path, even if there is a file of that name.
            let is_path = name == "@" || value.contains(['/', '.']);
            let path = std::fs::canonicalize(value).ok().filter(|_| is_path);
            path.map_or_else(|| flag.clone(), |it| format!("{name}{}", it.display()))
        };
        self.flags.iter().map(portable).collect()
    }

    /// Adds flags, which replace those of the same names.
    #[must_use]
    pub fn with_flags(mut self, flags: &[String]) -> Self {
        // The compiler would add a second device or back end to the first, not replace it.
        (self.flags).retain(|old| flags.iter().all(|new| subject(new) != subject(old)));
        self.flags.extend_from_slice(flags);
        self.has_own_flags |= !flags.is_empty();
        self
    }
}

/// A flag up to its value, and the value. That of `@FILE`, which holds further flags, is the file.
pub(crate) fn split_value(flag: &str) -> (&str, &str) {
    flag.split_at(flag.find(['=', '@']).map_or(flag.len(), |it| it + 1))
}

fn subject(flag: &str) -> &str {
    let name = flag.split('=').next().unwrap_or_default();
    match name.trim_start_matches('-') {
        "iree-hal-target-backends" => "iree-hal-target-device",
        name => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_replaces_the_default_that_it_would_add_to() {
        let own = [
            "-iree-hal-target-backends=vmvx",
            "--iree-llvmcpu-target-cpu=generic",
        ];
        let flags = Target::host_cpu("").with_flags(&own.map(Into::into)).flags;
        assert_eq!(flags[0], "--iree-hal-local-target-device-backends=llvm-cpu");
        assert_eq!(flags[1..], own);
    }
}
