//! What a user must know of WGSL to run it.

use crate::source::Kind;
use crate::{Error, Request, Result, Source};
use halmark_manifest::Settings;
use halmark_shader::{Binding, Dimension, EntryPoint, Layout, Role, Shader, Shape, Texels};
use halmark_tensor::{Access, ElementType, TensorType};

/// The length of a made-up input for an array of no fixed size, and the most bytes that it may
/// take.
const LENGTH: (u64, u64) = (1024, 1 << 20);
const SIDE: usize = 64;
/// The values to try for overrides that have no default. The first that gives a valid shader is
/// taken.
const TRIES: [f64; 3] = [1.0, 8.0, 64.0];

/// An entry point of a bare shader, or a kernel of a manifest.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outline<'a> {
    /// The name of its row.
    pub name: &'a str,
    /// The shader, with the values that can be set for this entry point.
    pub shader: Shader,
    /// The entry point.
    pub entry_point: &'a EntryPoint,
    /// With the shader's own values, unless it follows an override that has none.
    pub workgroup_size: Option<[u32; 3]>,
    /// A request that launches it on small made-up inputs, or why it cannot be run.
    pub start: Result<Request>,
}

impl Source {
    /// The kernels of a shader or manifest, which was opened for `request`.
    pub fn outlines(&self, request: &Request) -> Vec<Outline<'_>> {
        let outline = |name, shader: &Shader, entry_point, start| Outline {
            name,
            shader: shader.focused_on(EntryPoint::name(entry_point)),
            entry_point,
            workgroup_size: workgroup_size(shader, entry_point),
            start,
        };
        match &self.0 {
            Kind::Iree(..) => Vec::new(),
            Kind::Manifest(manifest) => {
                let graph = manifest.instantiate(&Settings::new());
                let start = |kernel: &str| {
                    let graph = graph.as_ref().map_err(Error::module)?;
                    let mut names = graph.functions().iter().map(|it| it.name());
                    let launches = |name: &&str| {
                        graph
                            .work(name)
                            .iter()
                            .flatten()
                            .any(|it| it.name == kernel)
                    };
                    let function = names
                        .find(launches)
                        .ok_or_else(|| Error::request("no function launches it"))?;
                    let inputs = Vec::from_iter(
                        manifest
                            .input_names(function)
                            .first()
                            .map(|_| "auto".into()),
                    );
                    Ok(Request {
                        function: Some(function.into()),
                        inputs,
                        ..request.clone()
                    })
                };
                manifest
                    .kernels()
                    .map(|it| outline(it.name(), it.shader(), it.entry_point(), start(it.name())))
                    .collect()
            }
            Kind::Shader(shader) => (shader.entry_points().iter())
                .map(|it| outline(it.name(), shader, it, self.start(shader, it, request)))
                .collect(),
        }
    }

    fn start(
        &self,
        shader: &Shader,
        entry_point: &EntryPoint,
        request: &Request,
    ) -> Result<Request> {
        let mut request = request.clone();
        request.function = Some(entry_point.name().into());
        request.workgroups = Some("1".into());
        request.binds = entry_point
            .bindings()
            .iter()
            .map(|it| format!("{}={}", it.name(), value(it)))
            .collect();
        let tries = TRIES.map(|value| {
            let values = missing_overrides(shader, entry_point, value);
            shader
                .original()
                .pipeline(entry_point.name(), &values)
                .map(|_| values)
        });
        let values = tries
            .into_iter()
            .reduce(|first, it| first.or(it))
            .expect("there are tries");
        for (name, value) in values.map_err(Error::module)? {
            request.overrides.push(match is_switch(shader, &name) {
                true => format!("{name}={}", value != 0.0),
                false => format!("{name}={value}"),
            });
        }
        self.workloads(&request).map(|_| request)
    }
}

fn is_switch(shader: &Shader, name: &str) -> bool {
    shader
        .parameter(name)
        .is_some_and(|it| it.wgsl_type() == "bool")
}

/// The overrides that need a value, with `value` for each number.
fn missing_overrides(shader: &Shader, entry_point: &EntryPoint, value: f64) -> Vec<(String, f64)> {
    let mut values = Vec::new();
    while let Some(name) = shader
        .original()
        .missing_override(entry_point.name(), &values)
    {
        let value = if is_switch(shader, &name) {
            value % 2.0
        } else {
            value
        };
        values.push((name, value));
    }
    values
}

fn workgroup_size(shader: &Shader, entry_point: &EntryPoint) -> Option<[u32; 3]> {
    let [one, other] = [1.0, 2.0].map(|value| {
        let values = missing_overrides(shader, entry_point, value);
        Some(
            shader
                .original()
                .pipeline(entry_point.name(), &values)
                .ok()?
                .workgroup_size,
        )
    });
    one.filter(|_| one == other)
}

/// A `--bind` that fits.
fn value(binding: &Binding) -> String {
    let (layout, contents) = (
        binding.layout(),
        if binding.access() == Access::Write {
            ""
        } else {
            "=random"
        },
    );
    let length = layout
        .open_element()
        .map_or(1, |it| (LENGTH.1 / it.size).clamp(1, LENGTH.0));
    match binding.role() {
        Role::Sampler(true) => "{compare=\"less\"}".into(),
        Role::Sampler(false) => "{filter=\"nearest\"}".into(),
        Role::Texture(texture) => {
            let outer = match texture.dimension {
                Dimension::Line => "1".into(),
                Dimension::Plane => SIDE.to_string(),
                Dimension::Layers | Dimension::Volume => format!("4x{SIDE}"),
                Dimension::Cube | Dimension::Cubes => format!("6x{SIDE}"),
            };
            let own = if texture.texels == Texels::Float {
                ElementType::UI8
            } else {
                ElementType::I32
            };
            format!(
                "{outer}x{SIDE}x{}{contents}",
                texture.format_for(own, 4).name
            )
        }
        Role::Storage(_) => match (layout.buffer(length as usize), layout.open_element()) {
            (Some((own, shape)), _) if own != ElementType::BYTES => {
                format!("{}{contents}", TensorType::with_shape(own, &shape))
            }
            (_, Some(element)) => format!("{length}x{}{contents}", element.name),
            (_, None) => format!("{}{contents}", layout.name),
        },
        // Structs that hold one another twice have very many fields.
        _ if layout.size > LENGTH.1 => layout.name.clone(),
        _ => ones(layout).unwrap_or_else(|| layout.name.clone()),
    }
}

/// A table's value, unless it would be long. A size or a step of 1 does less harm than one of 0.
fn ones(layout: &Layout) -> Option<String> {
    match &layout.shape {
        Shape::Sequence { element, count, .. } => {
            let count = count.filter(|&it| it <= 4 && matches!(element.shape, Shape::Scalar(_)))?;
            Some(format!("[{}]", vec!["1"; count as usize].join(",")))
        }
        Shape::Struct(fields) => {
            let fields = fields
                .iter()
                .filter_map(|it| Some(format!("{}={}", it.name, ones(&it.layout)?)));
            Some(format!("{{{}}}", Vec::from_iter(fields).join(",")))
        }
        _ => Some("1".into()),
    }
}
