//! Checking, before their first use, the winners that a fixed tolerance let pass.

use crate::cache::{Cache, CacheFile, Lookup, Trial as Stored, Unchecked};
use crate::error::{Error, ErrorKind, Result};
use crate::trial::{Trial, check_name};
use crate::{Case, Options, label};
use halmark_graph::GraphProgram;
use halmark_graph::manifest::{Manifest, Settings};
use halmark_hal::Device;
use halmark_program::{Function, Program, Value};

/// As [`Cache::apply`], but a winner that only a cache of version 1 vouches for first runs beside
/// the default values. The verdict goes into `cache`, and into its `file` unless it is a pass on
/// uniform inputs. A winner that cannot be checked is not used.
///
/// `inputs` gives those of a manifest's function. Where it does not, they are random.
pub fn apply_checked(
    device: &Device,
    manifest: &Manifest,
    settings: &Settings,
    shader_inputs: Option<&[Value]>,
    inputs: &dyn Fn(&Function) -> Option<Vec<Value>>,
    cache: &mut Cache,
    file: &CacheFile,
) -> (Settings, Vec<(String, Lookup)>) {
    let inputs = |function: &Function| shader_inputs.map(Vec::from).or_else(|| inputs(function));
    let (mut found, mut withheld) = (Vec::new(), Vec::new());
    while let Some(winner) = cache.unchecked(device.info(), manifest, settings, shader_inputs) {
        let mut trial = winner.trial.clone();
        let values = label(trial.values());
        let verdict = check(device, manifest, &winner, &inputs);
        match &verdict {
            Ok(Verdict::Right | Verdict::RightHere) => {
                trial.check = Some(check_name(&Options::default()));
            }
            Ok(Verdict::Wrong(reason)) => {
                trial = Stored::rejected(trial.values(), trial.launches(), reason.to_string());
                found.push((winner.kernel, Lookup::Wrong(format!("{values}: {reason}"))));
            }
            Err(error) => {
                withheld.extend(cache.get(&winner.key).cloned());
                cache.remove(&winner.key);
                found.push((winner.kernel, Lookup::Unchecked(error.to_string())));
                continue;
            }
        }
        let store = |cache: &mut Cache| {
            cache
                .entry(&winner.key, &winner.labels)
                .insert(trial.clone())
        };
        store(cache);
        if matches!(verdict, Ok(Verdict::RightHere)) {
            continue;
        }
        // A cache that cannot be written only costs the next run the same check.
        _ = file.update(|cache| {
            store(cache);
            Ok(())
        });
    }
    let (tuned, mut lookups) = cache.apply(device.info(), manifest, settings, shader_inputs);
    // A miss says nothing new of a kernel whose winner was just set aside.
    lookups.retain(|(kernel, it)| {
        matches!(it, Lookup::Hit(_)) || found.iter().all(|it| it.0 != *kernel)
    });
    found.extend(lookups);
    withheld.into_iter().for_each(|record| cache.insert(record));
    (tuned, found)
}

enum Verdict {
    Right,
    /// Right on inputs that are too uniform to vouch for others.
    RightHere,
    Wrong(Error),
}

/// Runs the winner beside the default values.
fn check(
    device: &Device,
    manifest: &Manifest,
    winner: &Unchecked,
    inputs: &dyn Fn(&Function) -> Option<Vec<Value>>,
) -> Result<Verdict> {
    let [defaults, tuned] = &winner.settings;
    let mut defaults = GraphProgram::load(device, &manifest.instantiate(defaults)?)?;
    let mut tuned = defaults.load_variant(&manifest.instantiate(tuned)?)?;
    let (mut is_proven, mut is_varied) = (false, true);
    for function in defaults.functions().to_vec() {
        let mut case = Case::new(&function.name);
        case.inputs = inputs(&function);
        let mut trial = Trial::new(&defaults, &case, &Options::default())?;
        if trial.launches(&winner.kernel) {
            trial.learn(&mut defaults)?;
            match trial.verify(&mut tuned) {
                Err(error) if error.kind() == ErrorKind::WrongResult => {
                    return Ok(Verdict::Wrong(error));
                }
                verdict => verdict?,
            }
            is_proven |= !trial.is_blank();
            is_varied &= trial.is_varied();
        }
    }
    match is_proven {
        true if is_varied => Ok(Verdict::Right),
        true => Ok(Verdict::RightHere),
        false => Err(Error::invalid(
            "these inputs give outputs that are all zero or NaN",
        )),
    }
}
