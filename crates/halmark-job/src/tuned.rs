//! What a user is told of the tuned values that a job uses, or lacks.

use crate::loader::Loader;
use halmark_host::Workload;
use halmark_manifest::SHARED;
use halmark_tune::cache::Lookup;

impl Loader<'_> {
    /// Tells of the winners that were set aside. A wrong winner is found only once, so it is
    /// reported as soon as the workload is made.
    pub(crate) fn tell_checks(&self, workload: &Workload) {
        const LOOSE: &str = "a winner that passed only the looser check of an earlier halmark";
        let here = at(workload.dims());
        for (kernel, lookup) in workload.tuning() {
            match lookup {
                Lookup::Unchecked(cause) => self.engine.note(format_args!(
                    "`{kernel}`{here} runs untuned: it has {LOOSE}, and that cannot be checked \
                     now: {cause}; run `halmark tune` again"
                )),
                Lookup::Wrong(how) => self.engine.warn(format_args!(
                    "`{kernel}`{here} no longer uses {LOOSE}: {how}; run `halmark tune` again, \
                     with a wider --expected_rtol if that difference is acceptable"
                )),
                _ => {}
            }
        }
    }

    /// Tells which tuned values the workload has, and why it lacks others.
    pub(crate) fn tell_tuning(&self, workload: &Workload) {
        let here = at(workload.dims());
        match (tuned_values(workload), workload.model()) {
            (Some(changes), Some(_)) => self.engine.note(format_args!(
                "using the tuned build{here}: {changes}; --tuning=off gives the plain one"
            )),
            (Some(values), None) => self
                .engine
                .note(format_args!("using tuned values{here}: {values}")),
            (None, _) => {}
        }
        for (kernel, lookup) in workload.tuning() {
            let cause = match lookup {
                Lookup::Overridden => "--override or --define sets a value that was tuned".into(),
                Lookup::Stale => {
                    "the winner's workgroups, uniforms or restrictions changed since it \
                                  was measured; run `halmark tune` again"
                        .into()
                }
                Lookup::Miss(nearest, changed) => format!(
                    "changed since `{}` of {} was tuned{}: {}; run `halmark tune` again",
                    nearest.kernel,
                    nearest.module,
                    at(&nearest.dims),
                    Vec::from_iter(changed.iter().map(ToString::to_string)).join(", ")
                ),
                _ => continue,
            };
            self.engine
                .note(format_args!("`{kernel}`{here} runs untuned: {cause}"));
        }
    }
}

fn at(dims: &str) -> String {
    match dims {
        "" => String::new(),
        dims => format!(" at {dims}"),
    }
}

/// The workload's tuned values as `--override` takes them, or what a tuned model's build changes.
pub(crate) fn tuned_values(workload: &Workload) -> Option<String> {
    if let Some(model) = workload.model() {
        return model.tuning.clone();
    }
    let mut texts = Vec::new();
    for (kernel, lookup) in workload.tuning() {
        let Lookup::Hit(values) = lookup else {
            continue;
        };
        for (name, value) in values {
            if kernel == SHARED {
                texts.retain(|it: &String| !it.contains(&format!(".{name}=")));
                texts.push(format!("{name}={value}"));
            } else {
                texts.push(format!("{kernel}.{name}={value}"));
            }
        }
    }
    (!texts.is_empty()).then(|| texts.join(" "))
}
