//! Runs a program with a time limit, and checks what it did.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tempfile::{NamedTempFile, TempDir};
use wait_timeout::ChildExt;

use crate::workspace::{self, Profile};
use crate::{or_fail, stand_in, vulkan};

/// Prepares a run of the `halmark` binary, which is brought up to date once per process.
#[track_caller]
pub fn halmark() -> Invocation {
    static BINARY: OnceLock<Result<PathBuf>> = OnceLock::new();
    match BINARY.get_or_init(|| workspace::halmark_binary(Profile::Dev)) {
        Ok(path) => Invocation::new(path),
        Err(error) => panic!("{error:#}"),
    }
}

/// A program and its arguments, not yet started.
#[derive(Debug)]
#[must_use]
pub struct Invocation {
    command: Command,
    timeout: Duration,
    cache_home: TempDir,
}

impl Invocation {
    /// The program gets an empty stdin, two minutes, a cache folder of its own, and none of the
    /// `BENCHMARK_*` variables that stand in for benchmark flags.
    #[track_caller]
    pub fn new(program: impl AsRef<OsStr>) -> Self {
        let is_irees = Path::new(&program)
            .file_name()
            .is_some_and(|it| it.as_encoded_bytes().starts_with(b"iree-"));
        let mut command = Command::new(program);
        command.stdin(Stdio::null());
        if is_irees {
            command.env_remove(vulkan::LAYERS);
        }
        let cache_home = or_fail(TempDir::new().context("cannot make a cache folder"));
        command.env("XDG_CACHE_HOME", cache_home.path());
        for (name, _) in env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"BENCHMARK_") {
                command.env_remove(name);
            }
        }
        Self {
            command,
            timeout: Duration::from_secs(120),
            cache_home,
        }
    }

    /// The program and its arguments, for another program to start.
    pub fn words(&self) -> Vec<OsString> {
        let program = std::iter::once(self.command.get_program());
        Vec::from_iter(program.chain(self.command.get_args()).map(OsStr::to_owned))
    }

    /// Adds an argument.
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    /// Adds arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    /// Adds one argument made of a prefix, such as `--output=@`, and a path.
    pub fn path_arg(self, prefix: &str, path: impl AsRef<Path>) -> Self {
        let mut argument = OsString::from(prefix);
        argument.push(path.as_ref());
        self.arg(argument)
    }

    /// Adds `--module=<path>`.
    pub fn module(self, path: impl AsRef<Path>) -> Self {
        self.path_arg("--module=", path)
    }

    /// Sets an environment variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Sets environment variables.
    pub fn envs(mut self, variables: &vulkan::Environment) -> Self {
        self.command.envs(variables.iter().cloned());
        self
    }

    /// Lets the program find a Vulkan driver, which is installed first if the machine has none.
    #[track_caller]
    pub fn with_vulkan(self) -> Self {
        self.envs(or_fail(vulkan::environment()))
    }

    /// Lets the program find the [stand-ins](stand_in) for CUDA's and HIP's drivers.
    #[track_caller]
    pub fn with_stand_ins(self) -> Self {
        self.env("LD_LIBRARY_PATH", or_fail(stand_in::folder()))
    }

    /// Sets the working directory.
    pub fn current_dir(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
        self
    }

    /// Sets what the program reads, such as an open file.
    pub fn stdin(mut self, source: impl Into<Stdio>) -> Self {
        self.command.stdin(source);
        self
    }

    /// Sets how long to wait before killing the program and failing.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout;
        self
    }

    /// The command, for a caller that must wait for it in a way of its own. Its cache folder
    /// does not exist.
    pub fn into_command(self) -> Command {
        self.command
    }

    /// Runs the program to its end, whatever its exit status.
    #[track_caller]
    pub fn run(self) -> Finished {
        self.spawn().wait()
    }

    /// Starts the program without waiting for it.
    #[track_caller]
    pub fn spawn(self) -> Running {
        or_fail(self.try_spawn())
    }

    /// Runs the program to its end, and returns an error unless it succeeds.
    pub fn try_success(self) -> Result<Finished> {
        let finished = self.try_spawn()?.try_wait()?;
        ensure!(finished.status.success(), "a command failed\n{finished}");
        Ok(finished)
    }

    fn try_spawn(mut self) -> Result<Running> {
        // Unlike pipes, files never fill up and stall the program.
        let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
        let command_line = format!("{:?}", self.command);
        self.command.stdout(stdout.reopen()?);
        self.command.stderr(stderr.reopen()?);
        let child = self.command.spawn();
        Ok(Running {
            child: child.with_context(|| format!("cannot start {command_line}"))?,
            command_line,
            timeout: self.timeout,
            stdout,
            stderr,
            _cache_home: self.cache_home,
        })
    }
}

/// A started program. Dropping it kills the program.
#[derive(Debug)]
pub struct Running {
    child: Child,
    command_line: String,
    timeout: Duration,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    _cache_home: TempDir,
}

impl Running {
    /// The process id, for sending signals.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// What the program has written to stdout so far.
    #[track_caller]
    pub fn stdout(&self) -> String {
        or_fail(read_text(&self.stdout))
    }

    /// Waits for the program's end.
    #[track_caller]
    pub fn wait(self) -> Finished {
        or_fail(self.try_wait())
    }

    fn try_wait(mut self) -> Result<Finished> {
        let status = self.child.wait_timeout(self.timeout)?;
        let (stdout, stderr) = (read_text(&self.stdout)?, read_text(&self.stderr)?);
        let Some(status) = status else {
            bail!(
                "still running after {:?}: {}\n--- stdout\n{stdout}--- stderr\n{stderr}",
                self.timeout,
                self.command_line
            );
        };
        Ok(Finished {
            command_line: self.command_line.clone(),
            status,
            stdout,
            stderr,
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.child.kill().is_ok() {
            let _ = self.child.wait();
        }
    }
}

/// What a program did. A failed check shows all of it.
#[derive(Debug)]
pub struct Finished {
    command_line: String,
    /// How it ended.
    pub status: ExitStatus,
    /// All that it wrote to stdout.
    pub stdout: String,
    /// All that it wrote to stderr.
    pub stderr: String,
}

impl Finished {
    /// Asserts that the exit status is 0.
    #[track_caller]
    pub fn success(&self) -> &Self {
        self.code(0)
    }

    /// Asserts the exit status.
    #[track_caller]
    pub fn code(&self, code: i32) -> &Self {
        let matches = self.status.code() == Some(code);
        assert!(matches, "expected exit status {code}\n{self}");
        self
    }

    /// Asserts the whole of stdout.
    #[track_caller]
    pub fn stdout_is(&self, text: &str) -> &Self {
        assert!(self.stdout == text, "expected stdout {text:?}\n{self}");
        self
    }

    /// Asserts that stdout contains `text`.
    #[track_caller]
    pub fn stdout_has(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "stdout lacks {text:?}\n{self}");
        self
    }

    /// Asserts that stderr contains `text`.
    #[track_caller]
    pub fn stderr_has(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}\n{self}");
        self
    }

    /// Parses the whole of stdout as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        or_fail(serde_json::from_str(&self.stdout).with_context(|| format!("not JSON\n{self}")))
    }

    /// The rows of the JSON benchmark report on stdout.
    #[track_caller]
    pub fn rows(&self) -> Vec<Value> {
        match self.json().get_mut("benchmarks").map(Value::take) {
            Some(Value::Array(rows)) => rows,
            _ => panic!("the report has no list of benchmarks\n{self}"),
        }
    }

    /// The first row called `name` in the JSON benchmark report on stdout.
    #[track_caller]
    pub fn row(&self, name: &str) -> Value {
        let row = self.rows().into_iter().find(|row| row["name"] == name);
        or_fail(row.with_context(|| format!("the report has no row {name}\n{self}")))
    }
}

impl fmt::Display for Finished {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}\n{}\n--- stdout\n{}--- stderr\n{}",
            self.command_line, self.status, self.stdout, self.stderr
        )
    }
}

fn read_text(file: &NamedTempFile) -> Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(file)?).into_owned())
}
