//! Writes the seeds for `cargo xtask fuzz`, and repeats a failure without libFuzzer.

#![expect(clippy::print_stdout, reason = "this is a command-line tool")]

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use halmark_fuzz::{TARGETS, Target};

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["list"] => TARGETS.iter().for_each(|(name, _)| println!("{name}")),
        ["seed", name, folder] => {
            let seeds = Target::named(name)?.seeds();
            fs::create_dir_all(folder)?;
            for (index, seed) in seeds.iter().enumerate() {
                fs::write(Path::new(folder).join(format!("seed-{index}")), seed)?;
            }
        }
        ["check", name, file] => {
            let input = fs::read(file).with_context(|| format!("cannot read {file}"))?;
            Target::named(name)?.check(&input);
        }
        _ => bail!("usage: halmark-fuzz list | seed TARGET FOLDER | check TARGET FILE"),
    }
    Ok(())
}
