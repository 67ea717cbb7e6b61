//! Makes one call with `halmark run` and with `iree-run-module`, and compares the results.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::workspace::EMULATED_VARIABLE;
use crate::{Finished, Fixture, Invocation, Target, Tool, halmark, or_fail, tensor_data};

/// The CPU devices with their flags. Three workers divide few dispatches evenly.
const CPU_DEVICES: [(&str, &[&str]); 2] = [
    ("local-sync", &[]),
    ("local-task", &["--task_topology_group_count=3"]),
];

/// A function of a module, and its inputs.
#[derive(Clone, Debug)]
#[must_use]
pub struct Call {
    module: Module,
    function: String,
    inputs: Vec<Input>,
    devices: usize,
    has_any_order: bool,
    flags: Vec<String>,
}

#[derive(Clone, Debug)]
enum Module {
    Compiled(PathBuf),
    Source(Fixture),
}

#[derive(Clone, Debug)]
enum Input {
    Text(String),
    Generated {
        tensor_type: String,
        bound: Option<u64>,
    },
}

impl Call {
    /// A call with no inputs yet, on one device.
    pub fn new(module: impl Into<PathBuf>, function: &str) -> Self {
        Self::with_module(Module::Compiled(module.into()), function)
    }

    /// Like [`new`](Self::new), for a program that can be compiled for any device.
    pub fn of(program: Fixture, function: &str) -> Self {
        Self::with_module(Module::Source(program), function)
    }

    fn with_module(module: Module, function: &str) -> Self {
        Self {
            module,
            function: function.to_owned(),
            inputs: Vec::new(),
            devices: 1,
            has_any_order: false,
            flags: Vec::new(),
        }
    }

    /// Adds an input, written as for `--input`.
    pub fn input(mut self, text: &str) -> Self {
        self.inputs.push(Input::Text(text.to_owned()));
        self
    }

    /// Adds a tensor of a type such as `4x8xf32`, with pseudo-random elements.
    pub fn varied(self, tensor_type: &str) -> Self {
        self.generated(tensor_type, None)
    }

    /// Adds a tensor of pseudo-random integers that are at least 0 and less than `bound`.
    pub fn indices(self, tensor_type: &str, bound: u64) -> Self {
        self.generated(tensor_type, Some(bound))
    }

    /// Opens the device `count` times, for a module compiled for several.
    pub fn devices(mut self, count: usize) -> Self {
        self.devices = count;
        self
    }

    /// Compares the launches without their order, for a program with submissions that do not wait for each other.
    pub fn in_any_order(mut self) -> Self {
        self.has_any_order = true;
        self
    }

    /// Passes a further flag to both tools. A path in it must be absolute.
    pub fn flag(mut self, flag: &str) -> Self {
        self.flags.push(flag.to_owned());
        self
    }

    /// Asserts that on each device halmark prints what IREE prints, and saves the same bytes.
    #[track_caller]
    pub fn assert_same_results(&self) {
        or_fail(match std::env::var_os(EMULATED_VARIABLE) {
            Some(binary) => self.compare_emulated(binary.as_ref()),
            None => self.compare(halmark),
        });
    }

    /// Holds a halmark for AArch64 to IREE's results on this machine.
    fn compare_emulated(&self, binary: &Path) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let inputs = self.write_inputs(folder.path())?;
        let run = |tool, side: (&Path, &str), flags: &[&str]| {
            let call = self
                .on(tool, side, &inputs)
                .current_dir(&folder)
                .args(flags);
            call.arg("--output_max_element_count=1000000").try_success()
        };
        let expected = run(
            Invocation::new(Tool::RunModule.path()?),
            (&self.compile(None)?, "local-sync"),
            &[],
        )?;
        let module = self.compile(Some(Target::Architecture("aarch64")))?;
        CPU_DEVICES.iter().try_for_each(|(device, flags)| {
            let emulated = Invocation::new("qemu-aarch64").arg(binary).arg("run");
            compare_rounded(&expected, &run(emulated, (&module, device), flags)?)
        })
    }

    fn on(
        &self,
        tool: Invocation,
        (module, device): (&Path, &str),
        inputs: &[String],
    ) -> Invocation {
        tool.module(module)
            .arg(format!("--function={}", self.function))
            .args(vec![format!("--device={device}"); self.devices])
            .args(&self.flags)
            .args(inputs)
    }

    /// Asserts the same on Vulkan, where both run the same shaders on the same driver.
    #[track_caller]
    pub fn assert_same_results_on_vulkan(&self) {
        or_fail(self.compare_on_vulkan(halmark));
    }

    /// Asserts that halmark gives on Vulkan what IREE gives on the CPU.
    #[track_caller]
    pub fn assert_vulkan_matches_cpu(&self) {
        or_fail((|| {
            let (on_cpu, on_vulkan) = (self.compile(None)?, self.compile(Some(Target::Vulkan))?);
            let sides = [(on_cpu.as_path(), "local-sync"), (&on_vulkan, "vulkan")];
            self.compare_on(sides, halmark, Invocation::with_vulkan)
        })());
    }

    /// Asserts that halmark and IREE make the same launches on the stand-in for `device`.
    #[track_caller]
    pub fn assert_same_launches(&self, device: (&str, Target)) {
        or_fail(self.compare_launches(device, halmark));
    }

    /// Like [`assert_same_launches`](Self::assert_same_launches), with the given halmark. Returns
    /// how many there were.
    pub fn compare_launches(
        &self,
        (device, target): (&str, Target),
        halmark: impl Fn() -> Invocation,
    ) -> Result<usize> {
        let mut call = self.clone();
        if let Module::Source(program) = self.module.clone() {
            // By default every binding has the offset 0, which would hide a runtime that drops it.
            call.module = Module::Source(program.flag("--iree-scheduling-optimize-bindings=false"));
        }
        let (module, folder) = (call.compile(Some(target))?, tempfile::tempdir()?);
        let (inputs, log) = (self.write_inputs(folder.path())?, folder.path().join("log"));
        let launches = |tool: Invocation| {
            fs::write(&log, "")?;
            let run = self
                .on(tool.with_stand_ins(), (&module, device), &inputs)
                .current_dir(&folder);
            let run = run
                .env("STAND_IN_LOG", &log)
                .env("STAND_IN_LENIENT", "1")
                .env("STAND_IN_LAUNCHES", "1000")
                .try_success();
            // IREE cannot print a tensor inside a list, but has launched everything by then.
            if run
                .as_ref()
                .is_err_and(|it| !format!("{it:#}").contains("; printing results;"))
            {
                run?;
            }
            let mut lines = Vec::from_iter(
                fs::read_to_string(&log)?
                    .split_inclusive('\n')
                    .map(String::from),
            );
            if self.has_any_order || self.devices > 1 {
                lines.sort();
            }
            anyhow::Ok(lines.concat())
        };
        let expected = launches(Invocation::new(Tool::RunModule.path()?))?;
        let actual = launches(halmark().arg("run"))?;
        ensure!(
            expected == actual,
            "the launches differ\n=== IREE\n{expected}=== halmark\n{actual}"
        );
        Ok(actual.lines().count())
    }

    /// Like [`assert_same_results`](Self::assert_same_results), with the given halmark. Returns
    /// the first difference as an error.
    pub fn compare(&self, halmark: impl Fn() -> Invocation) -> Result<()> {
        let module = self.compile(None)?;
        CPU_DEVICES.iter().try_for_each(|(device, flags)| {
            self.compare_on([(&module, device); 2], &halmark, |tool| tool.args(*flags))
        })
    }

    /// Like [`compare`](Self::compare), on Vulkan.
    pub fn compare_on_vulkan(&self, halmark: impl Fn() -> Invocation) -> Result<()> {
        let module = self.compile(Some(Target::Vulkan))?;
        self.compare_on([(&module, "vulkan"); 2], halmark, Invocation::with_vulkan)
    }

    fn compile(&self, other_target: Option<Target>) -> Result<PathBuf> {
        match (&self.module, other_target) {
            (Module::Compiled(path), _) => Ok(path.clone()),
            (Module::Source(program), None) => program.try_compile(),
            (Module::Source(program), Some(target)) => program
                .clone()
                .only(&self.function)
                .target(target)
                .try_compile(),
        }
    }

    /// Takes the module and the device for IREE, and then those for halmark.
    fn compare_on(
        &self,
        [theirs, ours]: [(&Path, &str); 2],
        halmark: impl Fn() -> Invocation,
        prepare: impl Fn(Invocation) -> Invocation,
    ) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        let inputs = self.write_inputs(folder)?;
        let peer = Tool::RunModule.path()?;
        let run = |tool: Invocation, side: (&Path, &str), outputs: &[String]| {
            let call = self.on(prepare(tool), side, &inputs);
            call.current_dir(folder).args(outputs).try_success()
        };
        let printed = run(Invocation::new(&peer), theirs, &[])?;
        compare_text(&printed, &run(halmark().arg("run"), ours, &[])?)?;

        // Printing rounds floats and cuts long tensors short, so the bytes are compared too.
        let are_tensors = result_kinds(&printed)?;
        let expected = run(
            Invocation::new(&peer),
            theirs,
            &output_flags("iree", &are_tensors),
        )?;
        let actual = run(
            halmark().arg("run"),
            ours,
            &output_flags("halmark", &are_tensors),
        )?;
        compare_text(&expected, &actual)?;
        for index in (0..are_tensors.len()).filter(|&index| are_tensors[index]) {
            let read = |tool| fs::read(folder.join(output_name(tool, index)));
            (|| compare_bytes(&read("iree")?, &read("halmark")?))()
                .with_context(|| format!("result {index} of {} on {}", self.function, ours.1))?;
        }
        Ok(())
    }

    fn generated(mut self, tensor_type: &str, bound: Option<u64>) -> Self {
        let tensor_type = tensor_type.to_owned();
        self.inputs.push(Input::Generated { tensor_type, bound });
        self
    }

    /// Returns the `--input` flags, which name files relative to `folder`.
    fn write_inputs(&self, folder: &Path) -> Result<Vec<String>> {
        let flags = self
            .inputs
            .iter()
            .zip(0..)
            .map(|(input, index)| match input {
                Input::Text(text) => Ok(format!("--input={text}")),
                Input::Generated { tensor_type, bound } => {
                    let name = format!("input-{index}.bin");
                    let bytes = tensor_data::generate(tensor_type, *bound, index)?;
                    fs::write(folder.join(&name), bytes)?;
                    Ok(format!("--input={tensor_type}=@{name}"))
                }
            });
        flags.collect()
    }
}

/// For each printed result, whether it is a tensor. Only tensors can be saved.
fn result_kinds(printed: &Finished) -> Result<Vec<bool>> {
    let are_tensors: Vec<_> = (printed.stdout.lines())
        .filter(|line| line.starts_with("result["))
        .map(|line| line.ends_with("hal.buffer_view"))
        .collect();
    ensure!(!are_tensors.is_empty(), "no results to compare\n{printed}");
    Ok(are_tensors)
}

fn output_name(tool: &str, index: usize) -> String {
    format!("{tool}-{index}.bin")
}

fn output_flags(tool: &str, are_tensors: &[bool]) -> Vec<String> {
    let flag = |(index, &is_tensor)| match is_tensor {
        true => format!("--output=@{}", output_name(tool, index)),
        false => "--output=-".to_owned(),
    };
    are_tensors.iter().enumerate().map(flag).collect()
}

fn compare_text(peer: &Finished, ours: &Finished) -> Result<()> {
    let expected: String = (peer.stdout.split_inclusive('\n'))
        .filter(|line| !line.starts_with("EXEC @"))
        .collect();
    ensure!(
        expected == ours.stdout,
        "the printed results differ\n=== IREE\n{peer}=== halmark\n{ours}"
    );
    Ok(())
}

/// Another processor fuses other products and sums, so floats may differ by a few roundings of the
/// largest. All else must be equal.
fn compare_rounded(peer: &Finished, ours: &Finished) -> Result<()> {
    let expected = Vec::from_iter(peer.stdout.lines().filter(|it| !it.starts_with("EXEC @")));
    ensure!(
        expected.len() == ours.stdout.lines().count(),
        "{peer}{ours}"
    );
    for (expected, actual) in expected
        .into_iter()
        .zip(ours.stdout.lines())
        .filter(|it| it.0 != it.1)
    {
        let share = match expected.split('=').next() {
            Some(kind) if kind.ends_with("f16") => 1e-2,
            Some(kind) if kind.ends_with("f32") || kind.ends_with("f64") => 2e-5,
            _ => 0.0,
        };
        let [expected, actual] = [expected, actual].map(words);
        let numbers = expected
            .iter()
            .filter_map(|it| it.parse().ok().filter(|it: &f64| it.is_finite()));
        let limit = share * numbers.fold(0.0, |most, it| it.abs().max(most));
        ensure!(expected.len() == actual.len(), "{peer}{ours}");
        for (index, (a, b)) in expected
            .iter()
            .zip(actual)
            .enumerate()
            .filter(|(_, it)| *it.0 != it.1)
        {
            let gap = a
                .parse::<f64>()
                .ok()
                .zip(b.parse::<f64>().ok())
                .map(|it| (it.0 - it.1).abs());
            ensure!(
                gap.is_some_and(|it| it < limit),
                "word {index} is {b}, where IREE has {a}"
            );
        }
    }
    Ok(())
}

/// The words of a printed line. A complex number is printed as its bytes, and gives two.
fn words(line: &str) -> Vec<String> {
    let parts = |word: &str| match u64::from_str_radix(word, 16) {
        Ok(bits) if line.contains("cf64=") => Vec::from(
            [bits >> 32, bits].map(|it| f32::from_bits((it as u32).swap_bytes()).to_string()),
        ),
        _ => vec![word.into()],
    };
    line.split(['=', ' ', '[', ']']).flat_map(parts).collect()
}

fn compare_bytes(expected: &[u8], actual: &[u8]) -> Result<()> {
    let same_prefix = expected.iter().zip(actual).take_while(|(a, b)| a == b);
    ensure!(
        expected == actual,
        "IREE saved {} bytes and halmark {}; they differ from byte {}",
        expected.len(),
        actual.len(),
        same_prefix.count()
    );
    Ok(())
}
