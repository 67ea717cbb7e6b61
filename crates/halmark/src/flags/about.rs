//! What the help and the man page say besides the flags.

/// Terms and their meanings, under a title.
pub(crate) struct Section {
    pub(crate) title: &'static str,
    pub(crate) entries: &'static [(&'static str, &'static str)],
}

pub(crate) const SECTIONS: [Section; 4] = [FIRST_STEPS, EXAMPLES, EXIT_STATUS, ENVIRONMENT];

const FIRST_STEPS: Section = Section {
    title: "Start with",
    entries: &[
        (
            "halmark explain --module=model.onnx",
            "See which layers are slow, why, and what to try",
        ),
        (
            "halmark tune --module=model.onnx --output_module=fast.vmfb",
            "Search for the model's fastest build",
        ),
        (
            "halmark --module=fast.vmfb --input=auto --dispatch_statistics",
            "Time a model, a module or a shader, and each of its kernels",
        ),
    ],
};

const EXAMPLES: Section = Section {
    title: "More examples",
    entries: &[
        ("halmark demo", "See a report, with no file of your own"),
        (
            "halmark --module=scale.wgsl --workgroups=256 --input=16384xf32=1",
            "Time a WGSL shader, with an input for each of its bindings",
        ),
        (
            "halmark compare --baseline=old.vmfb --candidate=new.vmfb --input=auto",
            "Tell whether a change made a module slower",
        ),
    ],
};

const EXIT_STATUS: Section = Section {
    title: "Exit status",
    entries: &[
        ("0", "Success"),
        (
            "1",
            "A failure, such as a wrong result, or a query that matches no row",
        ),
        (
            "2",
            "Bad usage: a flag or value that is wrong whatever the module",
        ),
        (
            "3",
            "`halmark compare` found a slowdown, or what else --fail_on names",
        ),
        (
            "130",
            "Interrupted by Ctrl-C or SIGTERM; what had finished is kept",
        ),
    ],
};

const ENVIRONMENT: Section = Section {
    title: "Environment",
    entries: &[
        (
            "BENCHMARK_MIN_TIME, BENCHMARK_FORMAT, ...",
            "Each --benchmark_* flag has a variable of its name in capitals, which the flag beats",
        ),
        (
            "XDG_CACHE_HOME",
            "Where halmark/ holds tuned values, compiled models and peaks; if unset ~/.cache, or %LOCALAPPDATA% on Windows",
        ),
        ("NO_COLOR", "Unless empty, tables have no colour by default"),
        (
            "TERM",
            "If dumb, there is no progress line, and no colour by default",
        ),
        (
            "ASCEND_HOME_PATH, ASCEND_TOOLKIT_HOME, ASCEND_TOOLKIT_HOME_PATH, ASCEND_INSTALL_PATH",
            "Where `halmark db` looks for the version of CANN",
        ),
        (
            "ASCEND_RT_VISIBLE_DEVICES, ASCEND_VISIBLE_DEVICES",
            "The NPUs that `halmark db update` counts",
        ),
        (
            "ASCEND_CUSTOM_OPP_PATH, LD_LIBRARY_PATH",
            "Must be set for `halmark db update` to replay vllm-ascend's own operators",
        ),
    ],
};

/// The order of the help.
pub(crate) fn template() -> String {
    format!(
        "{{about-with-newline}}\n{}\n\n{{usage-heading}} {{usage}}\n\n{{all-args}}{{after-help}}",
        FIRST_STEPS.to_text()
    )
}

/// The end of `-h`.
pub(crate) fn short() -> String {
    EXAMPLES.to_text()
}

/// The end of `--help`.
pub(crate) fn long() -> String {
    Vec::from_iter(SECTIONS[1..].iter().map(Section::to_text)).join("\n\n")
}

impl Section {
    fn to_text(&self) -> String {
        const NARROW: usize = 3;
        let entry = |(term, meaning): &(&str, &str)| match term.len() {
            ..=NARROW => format!("\n  {term:NARROW$}  {meaning}"),
            _ => format!("\n  {term}\n       {meaning}"),
        };
        let entries = String::from_iter(self.entries.iter().map(entry));
        format!("{}:{entries}", self.title)
    }
}
