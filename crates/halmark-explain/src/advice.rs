//! What the numbers suggest doing. Each rule keeps silent on thin evidence.

use crate::command::Command;
use crate::console::percent;
use crate::cost::total;
use crate::{Cost, Origin, Peaks, Run, Timed, names};
use halmark_text::{duration, short_name};

/// The share of a call from which a cause is worth acting on.
const NOTABLE_SHARE: f64 = 0.15;
/// Good kernels seldom come near their roof, so only one below this share of it is called slow.
const FAR_BELOW_ROOF: f64 = 0.4;
/// If workers are busy for less than this share of a launch's time, fewer would do.
const LEAST_BUSY_SHARE: f64 = 0.65;
const DOMINANT_OVERHEAD: f64 = 0.3;
/// The mean of fewer calls may be one interruption.
const FEWEST_CALLS: u64 = 2;

/// Something to try.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// The rule that gave it, such as `below_roof`.
    pub kind: &'static str,
    /// The finding, and what the command is for.
    pub text: String,
    /// The command's words, each quoted for a POSIX shell.
    pub command: Vec<String>,
}

type Rule = fn(&Evidence<'_>) -> Option<(String, Command)>;

/// Each rule with its name, and whether it depends on measured times. Causes are listed before the
/// slowness that they lead to.
const RULES: [(&str, bool, Rule); 7] = [
    ("generic_target", false, generic_target),
    ("dynamic_shapes", false, dynamic_shapes),
    ("widened_integers", false, widened_integers),
    ("below_roof", true, below_roof),
    ("layout_changes", true, layout_changes),
    ("idle_workers", true, idle_workers),
    ("launch_overhead", true, launch_overhead),
];

pub(crate) fn advise(run: &Run, kernels: &[Cost], peaks: Option<&Peaks>) -> Vec<Advice> {
    let evidence = Evidence {
        run,
        kernels,
        peaks,
    };
    let trusts_times = !run.is_disturbed && run.outside_ns.is_some() && run.calls >= FEWEST_CALLS;
    let rules = RULES.into_iter().filter(|it| trusts_times || !it.1);
    let advice = rules.filter_map(|(kind, _, rule)| {
        let (text, command) = rule(&evidence)?;
        let command = command.words();
        Some(Advice {
            kind,
            text,
            command,
        })
    });
    advice.collect()
}

struct Evidence<'a> {
    run: &'a Run,
    kernels: &'a [Cost],
    peaks: Option<&'a Peaks>,
}

impl Evidence<'_> {
    fn command(&self, name: &'static str) -> Command {
        Command::new(name, &self.run.subject)
    }

    /// The share of a call that some launches take.
    fn share(&self, is_counted: impl Fn(&Timed) -> bool) -> f64 {
        let launches = self.run.launches.iter().filter(|it| is_counted(it));
        launches.filter_map(|it| it.time_ns).sum::<f64>() / self.run.time_ns
    }

    /// A compiled module can be changed only by compiling its model again.
    fn on_source(&self, name: &'static str) -> (&'static str, Command) {
        let command = self.command(name);
        match &self.run.subject.origin {
            Origin::Module(Some(model)) => (":", command.on_model(model)),
            Origin::Module(None) => (
                ", with the model that it was compiled from in place of model.onnx:",
                command.on_model("model.onnx"),
            ),
            _ => (":", command),
        }
    }

    /// Ends a finding with the search that suits the program, if it has one.
    fn tuning(&self, finding: String) -> Option<(String, Command)> {
        let (end, command) = self.on_source("tune");
        let command = command.without(|flag, _| flag == "tuning");
        let subject = &self.run.subject;
        match &subject.origin {
            Origin::Shader | Origin::TunedModel => None,
            Origin::TunableShader(candidates) => Some((
                format!("{finding} Search for better values:"),
                (candidates.iter()).fold(command, |command, it| command.with("tune", it)),
            )),
            _ => Some((
                format!("{finding} Search the compiler's layouts and tile sizes{end}"),
                (command.with_dims(&subject.open_dims).with("budget", "10m"))
                    .with("output_module", "fast.vmfb"),
            )),
        }
    }
}

fn generic_target(evidence: &Evidence<'_>) -> Option<(String, Command)> {
    let feature = evidence.run.subject.unused_feature.as_ref()?;
    let (end, command) = evidence.on_source("explain");
    let text = format!(
        "The kernels were compiled for a generic processor, so they do not use this one's \
         {feature}. Compile with --iree-llvmcpu-target-cpu=host, which is halmark's default{end}"
    );
    let sets_target = |flag: &str, value: &str| flag == "compile_flag" && value.contains("-cpu=");
    Some((text, command.without(sets_target)))
}

fn dynamic_shapes(evidence: &Evidence<'_>) -> Option<(String, Command)> {
    let (subject, launches) = (&evidence.run.subject, &evidence.run.launches);
    let is_dynamic = |it: &&Timed| it.is_contraction() && names::is_dynamic(&it.kernel);
    let dynamic = launches.iter().find(is_dynamic).map(|it| &it.kernel);
    let (end, command) = evidence.on_source("explain");
    let benefit = "so the compiler could not fit its tiles to them. If they are always the same";
    let text = match (&subject.origin, &subject.open_dims[..]) {
        (Origin::Model | Origin::TunedModel, open @ [_, ..]) => {
            let names = Vec::from_iter(open.iter().map(|it| it.0.as_str())).join(", ");
            format!("Some sizes were left dynamic ({names}), {benefit}, fix them:")
        }
        (Origin::Module(_), _) => format!(
            "Kernels such as {} have dynamic sizes, {benefit}, fix them in the model, or with \
             --dim=NAME=SIZE. This tells their names{end}",
            short_name(dynamic?)
        ),
        _ => return None,
    };
    Some((text, command.with_dims(&subject.open_dims)))
}

fn widened_integers(evidence: &Evidence<'_>) -> Option<(String, Command)> {
    let Run {
        launches, layers, ..
    } = evidence.run;
    let has_int8 = launches.iter().any(|it| it.kernel.contains("_i8x"));
    let is_quantized = |it: &Timed| {
        let layer = it.launch.layer.and_then(|index| layers.get(index));
        layer.map_or(has_int8, |it| {
            it.op.ends_with("Integer") || it.op.starts_with("QLinear")
        })
    };
    let is_widened = |it: &&Timed| {
        it.is_contraction() && ["i32", "i64"].contains(&it.element()) && is_quantized(it)
    };
    let flops = |it: &Timed| it.flops.unwrap_or(0.0);
    let widened: f64 = launches.iter().filter(is_widened).map(flops).sum();
    let share = widened / launches.iter().map(flops).sum::<f64>();
    let element = launches.iter().find(is_widened)?.element();
    let module = evidence.run.subject.modules.last()?;
    let command = evidence.command("compare").on(&["baseline"], module);
    let text = format!(
        "The int8 layers were widened to {element} before they are multiplied, so {} of the arithmetic \
         gains nothing from int8 instructions. The model from before quantization may be faster. \
         Compare it, in place of float.onnx:",
        percent(share)
    );
    (share >= NOTABLE_SHARE).then(|| (text, command.with("candidate", "float.onnx")))
}

fn below_roof(evidence: &Evidence<'_>) -> Option<(String, Command)> {
    let run = evidence.run;
    // Of IREE's kernels, only contractions are judged. The work that is counted for the others
    // leaves out fused operations, and what a division costs.
    let is_judged = |kernel: &&Cost| {
        let mut launches = run.launches.iter().filter(|it| it.kernel == kernel.name);
        // A shader needs both its flops and its bytes, since the unknown one may be its limit.
        launches.any(|it| it.is_contraction() || it.launch.work.is_none() && it.is_work_known())
    };
    // The whole call's data decides the cache level, since the rest of the call evicts what one
    // layer alone could keep there.
    let call_bytes: f64 = run.launches.iter().filter_map(|it| it.bytes).sum();
    let holds = |capacity: u64| call_bytes <= capacity as f64;
    let home = (evidence.peaks?.levels.iter()).find(|it| it.capacity_bytes.is_none_or(holds))?;
    let is_slow = |it: &&Cost| {
        let fetching = it.per_second(it.bytes).unwrap_or(0.0) / home.bytes_per_second;
        (it.roof_fraction()).is_some_and(|it| it.max(fetching) < FAR_BELOW_ROOF)
    };
    let slow = Vec::from_iter(evidence.kernels.iter().filter(is_slow).filter(is_judged));
    let saving_ns: f64 = slow.iter().filter_map(|it| it.saving_ns()).sum();
    let worst = slow.first()?;
    let others = match slow.len() - 1 {
        0 => ". Reaching it".into(),
        1 => ", and one more kernel is far below its own. Reaching them".into(),
        more => format!(", and {more} more kernels are far below theirs. Reaching them"),
    };
    let finding = format!(
        "{} runs at {} of its roof{others} would save {}, or {} of the call.",
        short_name(&worst.name),
        percent(worst.roof_fraction()?),
        duration(saving_ns),
        percent(saving_ns / run.time_ns)
    );
    (saving_ns >= NOTABLE_SHARE * run.time_ns).then(|| evidence.tuning(finding))?
}

fn layout_changes(evidence: &Evidence<'_>) -> Option<(String, Command)> {
    let share = evidence.share(Timed::is_layout_change);
    let finding = format!(
        "{} of the call only moves data from one layout to another, as transposes, padding and \
         packing do.",
        percent(share)
    );
    (share >= NOTABLE_SHARE).then(|| evidence.tuning(finding))?
}

fn idle_workers(evidence: &Evidence<'_>) -> Option<(String, Command)> {
    let Run {
        launches, subject, ..
    } = evidence.run;
    let workers = subject.workers.filter(|&it| it > 1)? as f64;
    let busy_ns = total(launches.iter().map(|it| it.busy_ns))?;
    let kernels_ns: f64 = launches.iter().filter_map(|it| it.time_ns).sum();
    let busy = busy_ns / kernels_ns;
    let enough = busy.round().max(1.0);
    let text = format!(
        "While kernels run, {busy:.1} of the {workers} workers are busy on average, since the \
         launches are too small or too uneven to share. More work in a call would use them. See \
         whether {enough} would do as well:"
    );
    let [module] = &subject.modules[..] else {
        return None;
    };
    let command = (evidence.command("compare")).on(&["baseline", "candidate"], module);
    let fewer = format!("--task_topology_group_count={enough}");
    let is_idle = busy < LEAST_BUSY_SHARE * workers;
    // If much of the call is outside kernels, the advice on launch overhead applies instead.
    (is_idle && kernels_ns > (1.0 - DOMINANT_OVERHEAD) * evidence.run.time_ns)
        .then(|| (text, command.with("candidate_flag", fewer)))
}

fn launch_overhead(evidence: &Evidence<'_>) -> Option<(String, Command)> {
    let run = evidence.run;
    let outside_ns = run.outside_ns?;
    let launches: f64 = run.launches.iter().map(|it| it.count).sum();
    let text = format!(
        "{} of the call is outside its kernels, in launching, copying and waiting: {} for each \
         launch. Fewer and larger launches would gain more than faster kernels. Find the gaps in \
         a trace, which Perfetto opens:",
        percent(outside_ns / run.time_ns),
        duration(outside_ns / launches)
    );
    (launches > 0.0 && outside_ns >= DOMINANT_OVERHEAD * run.time_ns)
        .then(|| (text, evidence.command("").with("trace", "trace.json")))
}
