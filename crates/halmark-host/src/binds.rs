//! The inputs of WGSL, which may be given by name and in the shader's own types.

use crate::{Error, Request, Result, sizes};
use halmark_manifest::{Manifest, Settings};
use halmark_program::{Function, Value, expand_auto_inputs, parse_inputs};
use halmark_shader::{Binding, Dimension, Format, Role, Texture, choices};
use halmark_tensor::{ElementType, Tensor, TensorType, is_png};
use halmark_text::inert;

/// Each `--bind` as a name and a value. One of a name that is not `is_known` is refused.
pub(crate) fn named<'a>(
    request: &'a Request,
    names: &[&str],
    is_known: impl Fn(&str) -> bool,
) -> Result<Vec<(&'a str, &'a str)>> {
    let mut pairs = Vec::<(&str, &str)>::new();
    for text in &request.binds {
        let (name, value) = text
            .split_once('=')
            .map_or((text.trim(), ""), |it| (it.0.trim(), it.1.trim()));
        let mistake = if !is_known(name) {
            format!(
                "no input is called `{name}`; {}",
                choices(name, "inputs", names.iter().copied())
            )
        } else if value.is_empty() {
            format!("`{name}` needs a value, as in --bind={name}=1024xf32=random")
        } else if pairs.iter().any(|it| it.0 == name) {
            format!("`{name}` is given twice")
        } else {
            pairs.push((name, value));
            continue;
        };
        return Err(Error::request(inert(&format!("--bind: {mistake}"))));
    }
    Ok(pairs)
}

/// The text for each of `names`: its `--bind`, or else the next `--input`. `None` if the inputs
/// are too few or too many for that.
pub(crate) fn arrange(
    names: &[&str],
    binds: &[(&str, &str)],
    inputs: &[String],
) -> Option<Vec<String>> {
    let is_auto = inputs == ["auto"];
    let mut rest = inputs
        .iter()
        .cycle()
        .take(if is_auto { usize::MAX } else { inputs.len() });
    let text = |name: &&str| {
        (binds.iter().find(|it| it.0 == *name).map(|it| it.1.into()))
            .or_else(|| rest.next().cloned())
    };
    let texts = names.iter().map(text).collect::<Option<_>>()?;
    (is_auto || rest.next().is_none()).then_some(texts)
}

pub(crate) fn is_table(text: &str) -> bool {
    text.trim_start_matches(['[', ' ']).starts_with('{')
}

/// `text` with the values of the dims that it is, or that its shape names.
pub(crate) fn sized(text: &str, dims: &[(String, i64)]) -> String {
    let sizes = Vec::from_iter(
        dims.iter()
            .filter_map(|(name, it)| Some((name.clone(), u64::try_from(*it).ok()?))),
    );
    dims.iter()
        .find(|it| it.0 == text)
        .map_or_else(|| sizes::fill(text, &sizes), |it| it.1.to_string())
}

/// `text` with a tensor's type in place of one such as `64xParticle` or `8x8xrgba8unorm`.
pub(crate) fn retyped(text: &str, binding: &Binding) -> String {
    let (written, contents) = text.split_at(text.find('=').unwrap_or(text.len()));
    let (mut shape, mut name) = (Vec::new(), written);
    while let Some((size, rest)) = name
        .split_once('x')
        .and_then(|it| Some((it.0.parse::<usize>().ok()?, it.1)))
    {
        shape.push(size);
        name = rest;
    }
    let (layout, length) = (
        binding.layout(),
        shape
            .iter()
            .fold(1_usize, |all, it| all.saturating_mul(*it)),
    );
    let found = match binding.role() {
        _ if written.parse::<TensorType>().is_ok() => None,
        Role::Texture(texture) => Format::parse(name)
            .filter(|it| texture.format_for(it.element_type, it.channels) == *it)
            .map(|it| {
                let layer = (has_layers(texture) && shape.len() == 2).then_some(1);
                (
                    it.element_type,
                    [layer.as_slice(), &shape, &[it.channels]].concat(),
                )
            }),
        _ => layout
            .buffer(length)
            .filter(|_| layout.open_element().unwrap_or(layout).name == spelled_out(name)),
    };
    found.map_or(text.into(), |(own, shape)| {
        format!("{}{contents}", TensorType::with_shape(own, &shape))
    })
}

/// `vec3<f32>` for `vec3f`.
fn spelled_out(name: &str) -> String {
    let scalars = [('f', "f32"), ('h', "f16"), ('i', "i32"), ('u', "u32")];
    let long = scalars.into_iter().find_map(|(letter, scalar)| {
        let stem = name.strip_suffix(letter)?;
        matches!(stem.trim_end_matches(['2', '3', '4', 'x']), "vec" | "mat")
            .then(|| format!("{stem}<{scalar}>"))
    });
    long.unwrap_or(name.into())
}

fn has_layers(texture: &Texture) -> bool {
    !matches!(texture.dimension, Dimension::Line | Dimension::Plane)
}

/// A warning of the two slips with which an array's bytes fit a buffer, and mean something else.
pub(crate) fn doubt(tensor: &Tensor, binding: &Binding) -> Option<String> {
    let (layout, own) = (binding.layout(), tensor.element_type());
    let element = layout.open_element().unwrap_or(layout);
    let advice = if own == ElementType::F64
        && binding.type_hint()?.element_type() != own
        && matches!(binding.role(), Role::Storage(_) | Role::Uniform)
    {
        "save it as float32"
    } else if element.name.starts_with("vec3<")
        && layout.open_element().is_some()
        && matches!(tensor.shape(), [_, .., 3])
    {
        "each vec3 takes the room of four numbers, so add a fourth column"
    } else {
        return None;
    };
    Some(inert(&format!(
        "`{}` is {}, and gets the bytes of {} as they are; {advice}",
        binding.name(),
        layout.name,
        tensor.tensor_type()
    )))
}

/// What `text` gave, in the format of a texture or with its fields where the shader has them.
pub(crate) fn fit(tensor: Tensor, text: &str, binding: &Binding) -> Result<Tensor, String> {
    let (own, mut shape) = (tensor.element_type(), tensor.shape().to_vec());
    let Role::Texture(texture) = binding.role() else {
        return match binding
            .layout()
            .structure(ElementType::BYTES)
            .filter(|_| own == ElementType::BYTES)
        {
            Some(structure) => tensor.conform(&structure).map_err(|it| it.to_string()),
            None => Ok(tensor),
        };
    };
    if let [a, b, c @ ..=4] = shape[..]
        && has_layers(texture)
        && !is_png(text)
    {
        return Err(format!(
            "the last size could be the channels or the width; write 1x{a}x{b}x{c} or {a}x{b}x{c}x1"
        ));
    }
    if shape.len() < 3 || shape[shape.len() - 1] > 4 {
        shape.push(1);
    }
    let channels = shape[shape.len() - 1];
    let format = texture.format_for(own, channels);
    if channels > format.channels && !is_png(text) {
        return Err(format!(
            "{} has {channels} channels, but the format {} has {}",
            tensor.tensor_type(),
            format.name,
            format.channels
        ));
    }
    let is_normalized =
        format.is_normalized || format.element_type.is_float() && own.bit_count() < 32;
    let texels = Tensor::new(own, shape, tensor.into_bytes());
    texels
        .and_then(|it| it.to_texels(format.element_type, format.channels, is_normalized))
        .map(|it| it.reordered_for(format.structure().as_ref().filter(|_| is_png(text))))
        .map_err(|it| it.to_string())
}

/// The texts of the inputs of a manifest's `function` at `point`.
pub(crate) fn texts(
    manifest: &Manifest,
    point: &Settings,
    function: &Function,
    request: &Request,
) -> Result<Vec<String>> {
    let names = manifest.input_names(&function.name);
    let binds = named(request, &names, |it| names.contains(&it))?;
    let texts = match arrange(&names, &binds, &request.inputs) {
        Some(texts) => texts,
        None if binds.is_empty() => request.inputs.clone(),
        None => {
            let message = format!(
                "`{}` takes a --bind or an --input for each of: {}; --input=auto makes up the rest",
                function.name,
                names.join(", ")
            );
            return Err(Error::request(inert(&message)));
        }
    };
    let dims = manifest.dims(point).map_err(Error::module)?;
    expand_auto_inputs(
        function,
        &Vec::from_iter(texts.iter().map(|it| sized(it, &dims))),
    )
    .map_err(Error::request)
}

/// Reads those texts.
pub(crate) fn values(
    manifest: &Manifest,
    point: &Settings,
    function: &Function,
    request: &Request,
) -> Result<Vec<Value>> {
    let texts = texts(manifest, point, function, request)?;
    let plain = Vec::from_iter(
        texts
            .iter()
            .map(|it| if is_table(it) { "(null)" } else { it }),
    );
    let mut values = parse_inputs(function, &plain, request.parser()).map_err(Error::request)?;
    for ((value, text), name) in values
        .iter_mut()
        .zip(&texts)
        .zip(manifest.input_names(&function.name))
    {
        if is_table(text) {
            *value = manifest
                .value_of(name, text, point)
                .map_err(Error::request)?
                .into();
        }
    }
    Ok(values)
}
