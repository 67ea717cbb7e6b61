//! Plants changes in a small library, and compiles the caller of its release against each.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use super::{caller, read};

const RELEASE: &str = "
    pub type Result<T, E = Kind> = std::result::Result<T, E>;
    pub const LIMIT: usize = 4;
    pub fn open(path: impl AsRef<str>, size: u32) -> Result<Point> { loop {} }
    #[derive(Clone)] pub struct Point { pub name: String }
    #[non_exhaustive] pub struct Options { pub seed: u64 }
    pub struct Handle(u8);
    impl Handle {
        pub const fn new() -> Self { Self(0) }
        pub fn name(&self, key: &str) -> &str { loop {} }
        pub fn bytes(&self) -> impl ExactSizeIterator<Item = &u8> { [].iter() }
    }
    pub enum Kind { Lost, Bad(u8) }
    #[non_exhaustive] pub enum Mode { Fast }
    pub trait Device { fn run(&self); fn stop(&mut self) {} }
    pub trait Source<Id> { type Item: Clone; fn get(&self, id: Id) -> Self::Item; }
    pub mod nested { pub use crate::Mode; }
";

/// Each replaces a piece of the release.
const BREAKS: [(&str, &str); 19] = [
    ("Item: Clone", "Item: Copy"),
    ("pub const LIMIT: usize = 4;", ""),
    ("size: u32", "size: u64"),
    ("impl AsRef<str>", "impl AsRef<str> + Send"),
    ("pub fn open", "pub unsafe fn open"),
    ("pub const fn new", "pub fn new"),
    (
        "name(&self, key: &str) -> &str",
        "name<'a>(&'a self, key: &'a str) -> &'a str",
    ),
    ("impl ExactSizeIterator", "impl Iterator"),
    ("E = Kind", "E = Mode"),
    ("#[derive(Clone)]", ""),
    ("pub name: String", "pub name: Box<String>"),
    ("pub name: String", "pub name: String, pub size: u8"),
    ("pub seed: u64", "pub seed: u64, local: std::rc::Rc<u8>"),
    ("Lost,", "Lost, Late,"),
    ("fn run(&self);", "fn run(&self); fn wait(&self);"),
    ("fn stop(&mut self) {}", "fn stop(&mut self);"),
    (
        "fn run(&self);",
        "fn run(&self); fn with<T>(&self, _: T) {}",
    ),
    ("trait Device", "trait Device: Send"),
    ("pub use crate::Mode;", "pub enum Mode { Fast }"),
];

/// Runs `tool` on `source` as the crate `name`, which may use those that were built before it.
fn compile(tool: &str, folder: &Path, name: &str, source: &str) -> Output {
    let path = folder.join(format!("{name}.rs"));
    fs::write(&path, source).unwrap();
    let mut command = Command::new(tool);
    command.args(["--edition=2024", "--crate-type=lib", "--cap-lints=allow"]);
    command.arg(path).arg("--out-dir").arg(folder);
    match tool {
        "rustdoc" => (command.env("RUSTC_BOOTSTRAP", "1"))
            .args(["-Zunstable-options", "--output-format=json"]),
        _ => (command.arg("-L").arg(folder)).arg("--emit=metadata"),
    };
    let dependency = [("caller", "library"), ("library", "home")];
    for (_, other) in dependency.iter().filter(|(user, _)| *user == name) {
        command.args(["--extern", other]);
    }
    command.output().unwrap()
}

#[track_caller]
fn build(tool: &str, folder: &Path, name: &str, source: &str) {
    let output = compile(tool, folder, name, source);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{source}\n{errors}");
}

fn freeze(folder: &Path, source: &str) -> anyhow::Result<String> {
    build("rustdoc", folder, "library", source);
    caller::write(&[read(&folder.join("library.json"))?])
}

#[test]
fn each_planted_break_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let caller = freeze(folder, RELEASE).unwrap();
    build("rustc", folder, "library", RELEASE);
    build("rustc", folder, "caller", &caller);
    for (old, new) in BREAKS {
        build("rustc", folder, "library", &RELEASE.replace(old, new));
        let output = compile("rustc", folder, "caller", &caller);
        assert!(!output.status.success(), "`{old}` became `{new}` unnoticed");
    }
}

#[test]
fn items_may_move_to_another_crate_be_deprecated_and_grow() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let caller = freeze(folder, RELEASE).unwrap();
    let grown = RELEASE
        .replace("pub fn open", "#[deprecated] pub fn open")
        .replace("pub seed: u64", "pub seed: u64, pub size: u8")
        .replace("Fast", "Fast, Slow")
        .replace("fn run(&self);", "fn run(&self); fn wait(&self) {}");
    build("rustc", folder, "home", &grown);
    build("rustc", folder, "library", "pub use home::*;");
    build("rustc", folder, "caller", &caller);
}

#[test]
fn what_cannot_be_expressed_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    for (source, reason) in [
        (
            "pub static A: u8 = 0;",
            "in library::A: cannot express a Static",
        ),
        (
            "mod m { pub struct S; } pub fn f(_: m::S) {}",
            "in library::f: `m::S` has no public path; export it",
        ),
    ] {
        let error = freeze(folder.path(), source).unwrap_err();
        assert_eq!(format!("{error:#}"), reason);
    }
}
