//! Command lines that a user can paste into a shell.

use crate::Subject;
use halmark_text::shell_word;

/// A command of halmark, as its name and its flags with their values.
#[derive(Clone)]
pub(crate) struct Command {
    name: &'static str,
    flags: Vec<(String, String)>,
}

impl Command {
    /// With the subject's modules, sizes and other flags. The benchmark's name is empty.
    pub(crate) fn new(name: &'static str, subject: &Subject) -> Self {
        let flags = subject.modules.iter();
        let mut flags = Vec::from_iter(flags.map(|it| ("module".into(), it.clone())));
        flags.extend(subject.flags.iter().cloned());
        Self { name, flags }.with_dims(&subject.dims)
    }

    pub(crate) fn with(mut self, flag: &str, value: impl ToString) -> Self {
        self.flags.push((flag.into(), value.to_string()));
        self
    }

    pub(crate) fn with_dims(self, dims: &[(String, u64)]) -> Self {
        let add = |it: Self, (name, size): &(String, u64)| it.with("dim", format!("{name}={size}"));
        dims.iter().fold(self, add)
    }

    /// Puts `flags` in place of the modules, each with the value `module`.
    pub(crate) fn on(mut self, flags: &[&str], module: &str) -> Self {
        self.flags.retain(|(flag, _)| flag != "module");
        let named = flags.iter().map(|it| (it.to_string(), module.into()));
        self.flags.splice(..0, named);
        self
    }

    /// Puts `model` in place of the last module, and keeps those that it imports from.
    pub(crate) fn on_model(mut self, model: &str) -> Self {
        if let Some(last) = self.flags.iter_mut().rfind(|it| it.0 == "module") {
            last.1 = model.into();
        }
        self
    }

    pub(crate) fn without(mut self, is_dropped: impl Fn(&str, &str) -> bool) -> Self {
        self.flags.retain(|(flag, value)| !is_dropped(flag, value));
        self
    }

    pub(crate) fn words(&self) -> Vec<String> {
        let name = ["halmark", self.name].map(String::from);
        let flags = self.flags.iter();
        (name.into_iter().filter(|it| !it.is_empty()))
            .chain(flags.map(|(flag, value)| format!("--{flag}={}", shell_word(value))))
            .collect()
    }
}
