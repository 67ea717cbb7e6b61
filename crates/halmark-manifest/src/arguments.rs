//! Lowers what a step's `bind` gives to each variable of its kernel.

use crate::located::Located;
use crate::lower::Lowering;
use crate::model::{self, Data};
use crate::scope::Scope;
use crate::uniform::{Packer, match_names};
use crate::{Binding, EntryPoint, sampler};
use halmark_hal::Resource;
use halmark_launch::{BufferId, Launch};
use halmark_shader::{Dimension, Place, Reflection, Role, Texels, Texture, choices};
use halmark_tensor::{ElementType, Structure};

const MAX_UNIFORM_BYTES: u64 = 1 << 20;
/// The values that all steps write out, with those in a loop that has an index once for each trip.
const MAX_TOTAL_UNIFORM_BYTES: u64 = 256 << 20;

/// What a binding is given.
pub(crate) enum Argument {
    Buffer(BufferId, ElementType),
    Constant(Vec<u8>),
    /// A sampler, or a texture with a buffer for each mip level.
    Handle(Resource, Vec<BufferId>),
}

impl Argument {
    pub(crate) fn resource(&self) -> Option<Resource> {
        match self {
            Self::Handle(resource, _) => Some(resource.clone()),
            _ => None,
        }
    }
}

/// Gives `launch` its arguments, in the order that a device takes: the textures' levels last.
pub(crate) fn bind(launch: Launch, arguments: Vec<Argument>, bindings: &[Binding]) -> Launch {
    let mut pairs = Vec::from_iter(arguments.into_iter().zip(bindings));
    pairs.sort_by_key(|it| matches!(it.0, Argument::Handle(..)));
    pairs
        .into_iter()
        .fold(launch, |launch, (argument, binding)| match argument {
            Argument::Buffer(buffer, _) if binding.is_uniform() => launch.bind_uniform(buffer),
            Argument::Buffer(buffer, own) => match binding.layout().structure(own) {
                Some(structure) if binding.is_read_write() => {
                    launch.with_structure(buffer, structure)
                }
                _ => launch,
            }
            .bind(buffer, binding.access()),
            Argument::Constant(mut bytes) if *binding.role() == Role::Immediate => {
                bytes.resize(binding.min_byte_length().next_multiple_of(4) as usize, 0);
                launch.with_immediates(
                    bytes
                        .as_chunks()
                        .0
                        .iter()
                        .map(|it| u32::from_le_bytes(*it))
                        .collect(),
                )
            }
            Argument::Constant(bytes) => launch.bind_constant(bytes),
            Argument::Handle(_, levels) => levels.into_iter().fold(launch, |launch, level| {
                match binding.role() {
                    Role::Texture(Texture {
                        texels: Texels::Stored(format, ..),
                        ..
                    }) if format.name.starts_with("bgra") => {
                        launch.with_structure(level, Structure::blue_first())
                    }
                    _ => launch,
                }
                .bind(level, binding.access())
            }),
        })
}

impl Lowering<'_> {
    /// All that can be said of `bind` without the shader.
    pub(crate) fn check_buffer_names(&mut self, step: &model::Launch) {
        for (_, data) in step.bind.iter().flatten() {
            if let Data::Buffer(name) = &data.value {
                self.buffer(name.strip_suffix(".0").unwrap_or(name), &data.place);
            }
        }
    }

    pub(crate) fn arguments(
        &mut self,
        step: &model::Launch,
        place: &Place,
        reflection: &Reflection,
        entry_point: &EntryPoint,
        scope: &mut Scope<'_>,
    ) -> Option<Vec<Argument>> {
        self.problems.keep(entry_point.check_bindable())?;
        let (entry, bindings) = (entry_point.name(), entry_point.bindings());
        let names: Vec<&str> = bindings.iter().map(Binding::name).collect();
        let unknown = |name: &str| match reflection.declares_binding(name) {
            true => format!("`{entry}` does not use `{name}`; remove it from `bind`"),
            false => format!(
                "`{entry}` has no binding `{name}`; {}",
                choices(name, "bindings", names.clone())
            ),
        };
        let missing = |index: usize| {
            Some(format!(
                "`bind` leaves out `{}`, which `{entry}` uses: {}",
                names[index], bindings[index]
            ))
        };
        let given = match_names(
            &names,
            step.bind.as_ref()?,
            place,
            unknown,
            missing,
            &mut self.problems,
        );
        let arguments: Vec<_> = (bindings.iter().zip(given))
            .map(|(binding, data)| self.argument(binding, data?, step.is_sparse, scope))
            .collect();
        let arguments: Vec<_> = arguments.into_iter().collect::<Option<_>>()?;
        let textures = Vec::from_iter(arguments.iter().zip(bindings).filter_map(|it| match it {
            (Argument::Handle(_, levels), binding) => Some((levels, binding)),
            _ => None,
        }));
        for (levels, stored) in textures.iter().filter(|it| it.1.is_read_write()) {
            let shares = |it: &&(&Vec<BufferId>, &Binding)| {
                !it.1.is_read_write() && it.0.contains(&levels[0])
            };
            if let Some((_, read)) = textures.iter().find(shares) {
                let (read, stored) = (read.name(), stored.name());
                return self.problems.fail(place, format!("`{read}` reads the texture that `{stored}` writes, which WebGPU forbids; give each its own texture or mip level"));
            }
        }
        Some(arguments)
    }

    fn argument(
        &mut self,
        binding: &Binding,
        data: &Located<Data>,
        is_sparse: bool,
        scope: &mut Scope<'_>,
    ) -> Option<Argument> {
        let (name, layout, place) = (binding.name(), binding.layout(), &data.place);
        let message = match (binding.role(), &data.value) {
            (_, Data::Mistake) => return None,
            (Role::Sampler(compares), _) => {
                return sampler::read(name, *compares, data, &mut self.problems)
                    .map(|it| Argument::Handle(it, Vec::new()));
            }
            (Role::Texture(texture), Data::Buffer(buffer)) => {
                return self.texture(binding, texture, buffer, place);
            }
            (Role::Immediate, Data::Buffer(text)) => {
                format!(
                    "`{name}` is immediate data, which takes values and no buffer; for an expression, write {{ expr = {text:?} }}"
                )
            }
            (Role::Uniform, Data::Buffer(buffer)) if !self.point.model.has_buffer(buffer) => {
                format!(
                    "unknown buffer `{buffer}`; to fill `{name}` with an expression, write {{ expr = {buffer:?} }}"
                )
            }
            (_, Data::Buffer(buffer)) => {
                let (id, spec) = self.buffer(buffer, place)?;
                let length = spec.byte_length()?;
                let Err(need) = layout.check_fit(length) else {
                    return Some(Argument::Buffer(id, spec.element_type()));
                };
                format!(
                    "`{name}` cannot be bound to {}: that is {length} bytes, and {need}",
                    spec.tensor_type()
                )
            }
            (_, Data::Bytes(bytes)) => match layout.check_fit(bytes.len() as u64) {
                Ok(()) => return Some(Argument::Constant(bytes.clone())),
                Err(need) => format!("`{name}` was given {} bytes, and {need}", bytes.len()),
            },
            (Role::Texture(_), _) => format!("`{name}` is a texture, so it takes a buffer's name"),
            (Role::Storage(_), _) => format!(
                "`{name}` is a storage variable, so it takes a buffer's name; give that buffer its values with `init`"
            ),
            _ if self.uniform_bytes > MAX_TOTAL_UNIFORM_BYTES => {
                format!(
                    "the values of all uniforms are past the limit of {} MiB; bind buffers",
                    MAX_TOTAL_UNIFORM_BYTES >> 20
                )
            }
            _ if layout.size > MAX_UNIFORM_BYTES => {
                format!(
                    "`{name}` takes {} bytes, past the limit of {MAX_UNIFORM_BYTES} for values; bind a buffer",
                    layout.size
                )
            }
            _ => {
                let mut bytes = vec![0; layout.size as usize];
                Packer {
                    scope,
                    problems: &mut self.problems,
                    is_sparse,
                }
                .fill(name, layout, data, &mut bytes)?;
                self.uniform_bytes += layout.size;
                return Some(Argument::Constant(bytes));
            }
        };
        self.problems.fail(place, message)
    }

    /// `name` is all of a texture's levels if it is sampled, and `name.N` is one of them.
    fn texture(
        &mut self,
        binding: &Binding,
        texture: &Texture,
        name: &str,
        place: &Place,
    ) -> Option<Argument> {
        let (model, first) = (self.point.model, name.strip_suffix(".0").unwrap_or(name));
        let (id, spec) = self.buffer(first, place)?;
        let (variable, shape) = (binding.name(), spec.shape());
        let mut refuse = |what: String| {
            self.problems.add(
                place,
                format!(
                    "`{variable}` is {}, so it needs {what}",
                    binding.wgsl_type()
                ),
            )
        };
        let size = texture
            .extent(shape)
            .map_err(|need| refuse(format!("{need}, but `{first}` is {}", spec.tensor_type())))
            .ok()?;
        let (channels, stated) = (
            shape[shape.len() - 1],
            model.buffers[id.index()].1.as_ref()?.format.clone(),
        );
        let format = stated.unwrap_or_else(|| texture.format_for(spec.element_type(), channels));
        if !texture.takes(&format) {
            refuse(format!(
                "a format that gives such texels, but `{first}` is {}",
                format.name
            ));
            return None;
        } else if format.channels != channels
            || !format.element_type.is_compatible_with(spec.element_type())
        {
            refuse(format!(
                "texels such as {}x{}, but `{first}` is {}; give it a `format`",
                format.channels,
                format.element_type,
                spec.tensor_type()
            ));
            return None;
        }
        let mut levels = vec![id];
        let is_chain = first == name && !matches!(texture.texels, Texels::Stored(..));
        for level in
            (1..u32::BITS).take_while(|it| is_chain && model.has_buffer(&format!("{name}.{it}")))
        {
            let (id, smaller) = self.buffer(&format!("{name}.{level}"), place)?;
            let wanted = mip_shape(shape, level, texture.dimension == Dimension::Volume);
            if (smaller.shape(), smaller.element_type()) != (&wanted, spec.element_type()) {
                let wanted = halmark_tensor::TensorType::with_shape(spec.element_type(), &wanted);
                let message = format!(
                    "level {level} of `{variable}` must be {wanted}, but is {}; a manifest's 3D texture needs `volume = true`",
                    smaller.tensor_type()
                );
                return self.problems.fail(place, message);
            }
            levels.push(id);
        }
        let size = size.map(|it| u32::try_from(it).unwrap_or(u32::MAX));
        Some(Argument::Handle(
            Resource::Texture {
                format: format.name,
                size,
                levels: levels.len() as u32,
            },
            levels,
        ))
    }
}

/// The shape of a mip level. The channels stay, and so do the layers unless it `is_volume`.
pub(crate) fn mip_shape(shape: &[usize], level: u32, is_volume: bool) -> Vec<usize> {
    let halves = |axis: usize| axis + 1 < shape.len() && (is_volume || axis + 3 >= shape.len());
    Vec::from_iter(shape.iter().enumerate().map(|(axis, &size)| {
        if halves(axis) {
            (size >> level).max(1)
        } else {
            size
        }
    }))
}
