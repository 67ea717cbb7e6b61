//! One module for each command.

pub(crate) mod benchmark;
pub(crate) mod demo;
pub(crate) mod devices;
pub(crate) mod inspect;
mod reporter;
pub(crate) mod run;

use anyhow::{Context, Result};
use std::io::{self, Write};

fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
        .context("cannot write to stdout")
}

fn print_json(value: &serde_json::Value) -> Result<()> {
    print(&format!("{value:#}\n"))
}
