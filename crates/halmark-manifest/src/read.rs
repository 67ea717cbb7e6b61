//! Reads the TOML format into the model.

use crate::located::{Locate, Located, Name};
use crate::model::{
    Action, Assignment, Data, Function, Given, Grid, Kernel, Launch, Model, Repeat, Step,
    require_parameter,
};
use crate::problems::Problems;
use crate::shaders::Shaders;
use crate::table::{self, Fields, Item, Value};
use crate::{FORMAT, buffers, shared};
use halmark_shader::{
    Error, Expression, Number, Preprocessing, Problem, Shader, SourceFile, closest,
};
use std::sync::Arc;

const TOP_KEYS: &[&str] = &[
    "format",
    "dims",
    "buffers",
    "kernels",
    "functions",
    "tune",
    "defines",
    "include_paths",
    "prelude",
];
const KERNEL_KEYS: &[&str] = &[
    "source",
    "entry",
    "workgroups",
    "overrides",
    "constants",
    "tune",
    "restrict",
    "flops",
    "bytes",
    "defines",
    "include_paths",
    "prelude",
];
/// Each kind of step and its keys, of which the first marks it.
const STEP_KINDS: [(&str, &[&str]); 4] = [
    (
        "a kernel step",
        &["kernel", "bind", "workgroups", "overrides", "stream"],
    ),
    (
        "a repeat step",
        &["repeat", "index", "carry", "steps", "stream"],
    ),
    ("a clear step", &["clear", "stream"]),
    ("a copy step", &["copy", "to", "stream"]),
];

/// Fails only if the file is not a manifest of our format at all.
pub(crate) fn read(
    file: &Arc<SourceFile>,
    given: &Preprocessing,
    problems: &mut Problems,
) -> Result<Model, Error> {
    let root = table::parse(file)?;
    check_format(&root, problems)?;
    let mut model = Model::default();
    let Some(top) = root.fields("the manifest", TOP_KEYS, problems) else {
        return Ok(model);
    };
    model.dims = assignments(&top, "dims", problems);
    for dim in &model.dims {
        check_name(&dim.name, problems);
    }
    for (name, item) in top.table("buffers", problems) {
        model.buffers.extend(buffers::read(name, item, problems));
    }
    let mut shaders = Shaders::new(file.path(), given, &top, problems);
    for (name, item) in top.table("kernels", problems) {
        let kernel = kernel(name, item, &mut shaders, problems);
        (model.kernels).push(kernel.unwrap_or_else(|| Kernel::new(name.clone(), None)));
    }
    shared::read(&top, given, &mut model, problems);
    model.common = shared::common(&model);
    let functions = top.table("functions", problems);
    if functions.is_empty() && !top.is_misspelt("functions") {
        let message = "the manifest has no function; add [functions.main] with `steps`";
        problems.add(&root.place, message);
    }
    for (name, item) in functions {
        model.functions.extend(function(name, item, problems));
    }
    buffers::find_layouts(&mut model, problems);
    Ok(model)
}

fn check_format(root: &Item, problems: &mut Problems) -> Result<(), Problem> {
    match root.get("format") {
        Some(item) if matches!(item.value, Value::Number(Number::Integer(FORMAT))) => Ok(()),
        Some(item) => {
            let found = item.place.text();
            let message =
                format!("format {found} is not supported; this halmark reads `format = {FORMAT}`");
            Err(Problem::at(&item.place, message))
        }
        None => {
            let message = format!("a manifest begins with `format = {FORMAT}`");
            // A TOML file of some other tool would otherwise give a long list of unknown keys.
            if TOP_KEYS.iter().all(|key| root.get(key).is_none()) {
                return Err(Problem::at(&root.place, message));
            }
            problems.add(&root.place, message);
            Ok(())
        }
    }
}

fn check_name(name: &Name, problems: &mut Problems) {
    if !Expression::is_name(&name.value) {
        let rule = "use letters, digits and `_`, and no digit first";
        let message = format!("an expression cannot mention `{}`; {rule}", name.value);
        problems.add(&name.place, message);
    }
}

fn assignments(fields: &Fields<'_>, key: &str, problems: &mut Problems) -> Vec<Assignment> {
    (fields.table(key, problems).iter())
        .map(|(name, item)| Assignment {
            name: name.clone(),
            value: item.given(problems),
        })
        .collect()
}

fn kernel(
    name: &Name,
    item: &Item,
    shaders: &mut Shaders<'_>,
    problems: &mut Problems,
) -> Option<Kernel> {
    let fields = item.fields("a kernel", KERNEL_KEYS, problems)?;
    let source = (fields.require("source", problems)).and_then(|item| item.name(problems));
    let shader = source.and_then(|source| shaders.load(&source, &fields, problems));
    let entry = match fields.get("entry") {
        Some(item) => item.name(problems),
        None => (!fields.is_misspelt("entry")).then(|| name.clone()),
    };
    let entry_point = shader.as_ref().zip(entry).and_then(|(shader, entry)| {
        match shader.original().entry_point(Some(&entry.value)) {
            Ok(_) => Some(entry.value),
            Err(problem) => problems.fail(&entry.place, problem.message()),
        }
    });
    let shader = shader.map(|it| it.focused_on(entry_point.as_deref().unwrap_or_default()));
    let mut kernel = Kernel::new(name.clone(), shader.clone());
    kernel.entry_point = entry_point;
    for key in ["overrides", "constants"] {
        for mut assignment in assignments(&fields, key, problems) {
            if let Some(shader) = &shader
                && let Err(problem) = check_assignment(shader, &assignment.name, key)
            {
                problems.push(problem);
                assignment.value = None;
            }
            kernel.values.push(assignment);
        }
    }
    for (name, item) in fields.table("tune", problems) {
        if let Some(candidates) = item.whole_list(problems, Item::number) {
            problems.keep(kernel.add_candidates(name, &candidates));
        }
    }
    kernel.workgroups = workgroups(&fields, problems);
    kernel.restrict = fields.list("restrict", problems, Item::size);
    kernel.flops = fields.get("flops").and_then(|item| item.size(problems));
    kernel.bytes = fields.get("bytes").and_then(|item| item.size(problems));
    Some(kernel)
}

/// Checks that `name` belongs under `key`, which is `overrides` or `constants`.
pub(crate) fn check_assignment(shader: &Shader, name: &Name, key: &str) -> Result<(), Problem> {
    let (kind, home) = match require_parameter(shader, name)?.is_constant() {
        true => ("a `const`", "constants"),
        false => ("an `override`", "overrides"),
    };
    if home == key {
        return Ok(());
    }
    let message = format!(
        "`{}` is {kind} in the shader; set it in the kernel's `{home}`",
        name.value
    );
    Err(Problem::at(&name.place, message))
}

fn workgroups(fields: &Fields<'_>, problems: &mut Problems) -> Option<Grid> {
    let mistaken = || Grid::Counts(Vec::new());
    let Some(item) = fields.get("workgroups") else {
        return fields.is_misspelt("workgroups").then(mistaken);
    };
    Some(grid(item, problems).unwrap_or_else(mistaken))
}

fn grid(item: &Item, problems: &mut Problems) -> Option<Grid> {
    if let Value::Table(_) = item.value {
        let fields = item.fields("an indirect launch", &["indirect", "offset"], problems)?;
        let offset = fields
            .get("offset")
            .map_or(Some(Expression::integer(0, &item.place)), |it| {
                it.size(problems)
            });
        return Some(Grid::Indirect(
            fields.require("indirect", problems)?.name(problems)?,
            offset?,
        ));
    }
    let counts = item.whole_list(problems, Item::size)?;
    problems.keep(check_axes(counts.len()).map_err(|it| Problem::at(&item.place, it)))?;
    Some(Grid::Counts(counts))
}

pub(crate) fn check_axes(count: usize) -> Result<(), String> {
    match count {
        1..=3 => Ok(()),
        _ => Err(format!(
            "expected one to three workgroup counts, but found {count}"
        )),
    }
}

fn function(name: &Name, item: &Item, problems: &mut Problems) -> Option<Function> {
    let fields = item.fields("a function", &["inputs", "outputs", "steps"], problems)?;
    Some(Function {
        name: name.clone(),
        inputs: fields.list("inputs", problems, Item::name),
        outputs: fields.list("outputs", problems, Item::name),
        steps: steps(&fields, problems),
    })
}

fn steps(fields: &Fields<'_>, problems: &mut Problems) -> Vec<Step> {
    let Some(item) = fields.require("steps", problems) else {
        return Vec::new();
    };
    if matches!(&item.value, Value::Array(steps) if steps.is_empty()) {
        problems.add(&item.place, "`steps` needs at least one step");
    }
    item.list(problems, |item, problems| {
        let stream = item.get("stream").and_then(|item| item.name(problems));
        Some(Step {
            place: item.place.clone(),
            action: action(item, problems),
            stream: stream.map(|stream| stream.value),
        })
    })
}

fn action(item: &Item, problems: &mut Problems) -> Option<Action> {
    let entries = item.entries(problems)?;
    let resembles = |mark| (entries.iter()).any(|(key, _)| closest(&key.value, [mark]).is_some());
    let kind = (STEP_KINDS
        .iter()
        .find(|(_, keys)| item.get(keys[0]).is_some()))
    .or_else(|| STEP_KINDS.iter().find(|(_, keys)| resembles(keys[0])));
    let Some((what, keys)) = kind else {
        let message = "a step needs one of `kernel`, `repeat`, `clear` and `copy`";
        return problems.fail(&item.place, message);
    };
    let fields = item.fields(what, keys, problems)?;
    let mark = fields.get(keys[0])?;
    Some(match keys[0] {
        "kernel" => Action::Launch(Launch {
            bind: bind(&fields, problems),
            is_sparse: false,
            workgroups: workgroups(&fields, problems),
            overrides: assignments(&fields, "overrides", problems),
            kernel: mark.name(problems)?,
        }),
        "repeat" => Action::Repeat(Repeat {
            trips: mark.size(problems),
            index: (fields.get("index").and_then(|item| item.name(problems)))
                .inspect(|index| check_name(index, problems)),
            carry: fields.list("carry", problems, carry),
            steps: steps(&fields, problems),
        }),
        "clear" => Action::Clear(mark.name(problems)?),
        _ => {
            let (from, to) = name_pair(&fields, "copy", problems)?;
            Action::Copy { from, to }
        }
    })
}

fn carry(item: &Item, problems: &mut Problems) -> Option<(Name, Name)> {
    let fields = item.fields("a carry", &["from", "to"], problems)?;
    name_pair(&fields, "from", problems)
}

fn name_pair(fields: &Fields<'_>, from: &str, problems: &mut Problems) -> Option<(Name, Name)> {
    let [from, to] = [from, "to"].map(|key| fields.require(key, problems)?.name(problems));
    from.zip(to)
}

fn bind(fields: &Fields<'_>, problems: &mut Problems) -> Option<Vec<(Name, Located<Data>)>> {
    let Some(item) = fields.get("bind") else {
        return (!fields.is_misspelt("bind")).then(Vec::new);
    };
    let entries = item.entries(problems)?.iter();
    let argument = |(name, item): &(Name, Item)| match &item.value {
        Value::Text(buffer) => (
            name.clone(),
            item.place.holding(Data::Buffer(buffer.clone())),
        ),
        _ => (name.clone(), data(item, problems)),
    };
    Some(entries.map(argument).collect())
}

pub(crate) fn data(item: &Item, problems: &mut Problems) -> Located<Data> {
    item.place.holding(match &item.value {
        Value::Array(items) => Data::Array(items.iter().map(|it| data(it, problems)).collect()),
        Value::Table(entries) => {
            let field = |(name, item): &(Name, Item)| (name.clone(), data(item, problems));
            Data::Table(entries.iter().map(field).collect())
        }
        _ => {
            let given: Option<Given> = item.given(problems).map(|given| given.value);
            given.map_or(Data::Mistake, Data::Scalar)
        }
    })
}
