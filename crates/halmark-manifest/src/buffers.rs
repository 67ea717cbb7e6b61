//! A manifest's buffers: how they are written, and their sizes and first contents at a point.

use crate::arguments::mip_shape;
use crate::located::{Locate, Located, Name};
use crate::model::{Action, Buffer, Data, Model, Step};
use crate::problems::Problems;
use crate::read::data;
use crate::scope::Scope;
use crate::table::{Item, Value};
use crate::uniform::Packer;
use halmark_launch::BufferSpec;
use halmark_shader::{Format, Layout, Number, Shape};
use halmark_tensor::{ElementType, ValueHint, ValueParser};
use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, PoisonError};

const KEYS: &[&str] = &["type", "shape", "reset", "init", "format", "mips", "volume"];
const MAX_MIPS: i64 = 16;
pub(crate) const MAX_INITIAL_BYTES: u64 = 1 << 30;

/// The buffer, and one more for each further mip level.
pub(crate) fn read(
    name: &Name,
    item: &Item,
    problems: &mut Problems,
) -> Vec<(Name, Option<Buffer>)> {
    let Some((buffer, mips)) = read_first(item, problems) else {
        return vec![(name.clone(), None)];
    };
    let level = |level| {
        let name = name.place.holding(format!("{}.{level}", name.value));
        (
            name,
            Some(Buffer {
                level,
                init: None,
                ..buffer.clone()
            }),
        )
    };
    [(name.clone(), Some(buffer.clone()))]
        .into_iter()
        .chain((1..mips).map(level))
        .collect()
}

fn read_first(item: &Item, problems: &mut Problems) -> Option<(Buffer, u32)> {
    let before = problems.count();
    let fields = item.fields("a buffer", KEYS, problems)?;
    let mut buffer = Buffer::default();
    if let Some(name) = fields.get("type").and_then(|it| it.name(problems)) {
        let advice = "a buffer holds f32, f16, i32, u32 or the like, and binds to vectors and structs of them";
        let unknown = || {
            problems.fail(
                &name.place,
                format!("`{}` is not a scalar type; {advice}", name.value),
            )
        };
        buffer.element_type = name.value.parse().ok().or_else(unknown);
    }
    if let Some(name) = fields.get("format").and_then(|it| it.name(problems)) {
        let advice = "write one such as rgba8unorm, r32float or depth32float, in place of `type`";
        let unknown = || {
            problems.fail(
                &name.place,
                format!("`{}` cannot be this texture's format; {advice}", name.value),
            )
        };
        buffer.format = Format::parse(&name.value)
            .filter(|_| buffer.element_type.is_none())
            .or_else(unknown);
    }
    let is_typed = fields.get("type").or(fields.get("format")).is_some();
    let shape = if is_typed {
        fields.require("shape", problems)
    } else {
        fields.get("shape")
    };
    buffer.shape = shape
        .and_then(|it| it.whole_list(problems, Item::size))
        .unwrap_or_default();
    [buffer.reset, buffer.is_volume] = ["reset", "volume"]
        .map(|key| fields.get(key).and_then(|it| it.boolean(problems)) == Some(true));
    buffer.init = fields.get("init").map(|item| match &item.value {
        Value::Text(text) => item.place.holding(Data::Buffer(text.clone())),
        _ => data(item, problems),
    });
    let mips = fields.get("mips").map_or(Some(1), |item| match item.value {
        Value::Number(Number::Integer(mips @ 1..=MAX_MIPS)) if buffer.format.is_some() => {
            Some(mips as u32)
        }
        _ => item.expected(
            &format!("a number from 1 to {MAX_MIPS}, beside a `format`"),
            problems,
        ),
    });
    let is_sound = problems.count() == before
        || is_typed && shape.is_some() && buffer.element_type.is_some() && !buffer.shape.is_empty();
    Some((buffer, mips?)).filter(|_| is_sound)
}

/// Tells each buffer the type of the first variable that it is bound to.
pub(crate) fn find_layouts(model: &mut Model, problems: &mut Problems) {
    fn visit<'a>(model: &'a Model, steps: &'a [Step], found: &mut HashMap<String, Arc<Layout>>) {
        for action in steps.iter().flat_map(|it| &it.action) {
            match action {
                Action::Repeat(repeat) => visit(model, &repeat.steps, found),
                Action::Launch(launch) => {
                    let kernel = model.kernel(&launch.kernel.value).ok();
                    let entry_point =
                        kernel.and_then(|it| it.entry_point_in(it.shader.as_ref()?.original()));
                    for binding in entry_point.iter().flat_map(|it| it.bindings()) {
                        if let Some((_, data)) = launch
                            .bind
                            .iter()
                            .flatten()
                            .find(|it| it.0.value == binding.name())
                            && let Data::Buffer(name) = &data.value
                            && !matches!(binding.layout().shape, Shape::Opaque)
                        {
                            found
                                .entry(name.clone())
                                .or_insert_with(|| binding.layout().clone());
                        }
                    }
                }
                _ => {}
            }
        }
    }
    let (mut found, is_sound) = (HashMap::new(), problems.count() == 0);
    model
        .functions
        .iter()
        .for_each(|it| visit(model, &it.steps, &mut found));
    for (name, slot) in &mut model.buffers {
        let Some(buffer) = slot else { continue };
        buffer.layout = found.remove(&name.value);
        if buffer.element_type.is_none() && buffer.format.is_none() && buffer.layout.is_none() {
            *slot = None;
            // Another mistake may be why nothing binds it.
            if is_sound {
                problems.add(&name.place, "a buffer needs `type`, unless it is bound to a variable whose type it can take; a texture needs `format`");
            }
        }
    }
}

impl Buffer {
    pub(crate) fn spec(
        &self,
        name: &Name,
        scope: &mut Scope<'_>,
        problems: &mut Problems,
    ) -> Option<BufferSpec> {
        let sizes = Vec::from_iter(
            self.shape
                .iter()
                .map(|it| scope.size(it, "a buffer's size", 1..=i64::MAX, problems)),
        );
        let sizes: Vec<usize> = sizes.into_iter().collect::<Option<_>>()?;
        let (element_type, shape) = match (&self.format, self.element_type, &self.layout) {
            (Some(format), ..) => (
                format.element_type,
                mip_shape(
                    &[&sizes[..], &[format.channels]].concat(),
                    self.level,
                    self.is_volume,
                ),
            ),
            (None, Some(element_type), _) => (element_type, sizes),
            (None, None, layout) => {
                let layout = layout.as_ref()?;
                let given = self
                    .init
                    .as_ref()
                    .and_then(|it| open_length(layout, &it.value));
                let length = match (layout.open_element(), &sizes[..], given) {
                    (None, [], _) => 1,
                    (Some(_), &[length], _) | (Some(_), [], Some(length)) => length,
                    (open, ..) => {
                        let need = if open.is_some() {
                            "the length of its array"
                        } else {
                            "no `shape`"
                        };
                        return problems.fail(
                            &name.place,
                            format!("`{}` is {}, so it takes {need}", name.value, layout.name),
                        );
                    }
                };
                layout.buffer(length)?
            }
        };
        let structure = match &self.format {
            Some(format) => format.structure(),
            None => self
                .layout
                .as_ref()
                .and_then(|it| it.structure(element_type)),
        };
        Some(
            BufferSpec::new(&name.value, element_type, shape)
                .with_reset(self.reset)
                .with_structure(structure),
        )
    }

    /// The bytes that `data` gives to this buffer. `seed` is for `random`.
    pub(crate) fn contents(
        &self,
        spec: &BufferSpec,
        data: &Located<Data>,
        seed: u64,
        scope: &mut Scope<'_>,
        problems: &mut Problems,
    ) -> Option<Arc<[u8]>> {
        let (name, place, wanted) = (spec.name(), &data.place, spec.tensor_type());
        let Some(length) = spec.byte_length().filter(|&it| it <= MAX_INITIAL_BYTES) else {
            return problems.fail(
                place,
                format!(
                    "`{name}` is past the limit of {} GiB for values; make it an input",
                    MAX_INITIAL_BYTES >> 30
                ),
            );
        };
        let text = match &data.value {
            Data::Buffer(text) => match text
                .strip_prefix('@')
                .map(|it| place.file.path().with_file_name("").join(it))
            {
                Some(path) if has_own_type(&path) => format!("@{}", path.display()),
                Some(path) => format!("{wanted}=@{}", path.display()),
                None => format!("{wanted}={text}"),
            },
            value if spec.element_type() == ElementType::BYTES || has_fields(value) => {
                let Some(layout) = self.layout.as_ref().filter(|it| it.size <= length) else {
                    return problems.fail(
                        place,
                        format!("`{name}` has fields only if it is bound to a struct that fits it"),
                    );
                };
                let mut bytes = vec![0; length as usize];
                Packer {
                    scope,
                    problems,
                    is_sparse: true,
                }
                .fill(name, layout, data, &mut bytes)?;
                return Some(bytes.into());
            }
            _ => format!(
                "{wanted}={}",
                numbers(data, spec.element_type().is_float(), scope, problems)?
            ),
        };
        // A search makes the graph again for every candidate.
        let mut last = self
            .last_contents
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let key = format!("{wanted} {text}");
        if let Some((_, bytes)) = last.as_ref().filter(|it| it.0 == key) {
            return Some(bytes.clone());
        }
        let message = match ValueParser::default()
            .with_seed(seed)
            .parse(&[text], &[ValueHint::Tensor(wanted.clone())])
            .as_deref()
        {
            Ok([halmark_tensor::Value::Tensor(tensor)]) if wanted.accepts(tensor) => {
                return Some(last.insert((key, tensor.bytes().into())).1.clone());
            }
            Ok(_) => format!("`{name}` takes one tensor of {wanted}"),
            Err(error) => error.to_string(),
        };
        problems.fail(place, message)
    }
}

fn has_own_type(path: &Path) -> bool {
    let name = path.to_string_lossy();
    name.ends_with(".npy") || name.contains(".npz") || halmark_tensor::is_png(path)
}

fn has_fields(data: &Data) -> bool {
    match data {
        Data::Array(items) => items.iter().any(|it| has_fields(&it.value)),
        Data::Table(_) => data.expression().is_none_or(|it| has_fields(&it.value)),
        _ => false,
    }
}

/// How many elements `data` gives to the runtime-sized array of `layout`.
fn open_length(layout: &Layout, data: &Data) -> Option<usize> {
    match (&layout.shape, data) {
        (Shape::Struct(fields), Data::Table(entries)) => {
            let last = fields.last()?;
            let entry = entries.iter().find(|it| it.0.value == last.name);
            entry.map_or(Some(1), |it| open_length(&last.layout, &it.1.value))
        }
        (_, Data::Array(items)) => Some(items.len().max(1)),
        _ => None,
    }
}

/// All the numbers in `data`, as an input writes them.
fn numbers(
    data: &Located<Data>,
    is_float: bool,
    scope: &mut Scope<'_>,
    problems: &mut Problems,
) -> Option<String> {
    match &data.value {
        Data::Scalar(given) => Some(scope.number(given, is_float, problems)?.to_string() + " "),
        Data::Array(items) => items
            .iter()
            .map(|it| numbers(it, is_float, scope, problems))
            .collect(),
        other => numbers(other.expression()?, is_float, scope, problems),
    }
}
