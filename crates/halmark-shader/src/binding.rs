//! A variable that an entry point must be given.

use crate::layout::{Layout, Layouts};
use crate::source::Place;
use crate::texture::{Dimension, Texels, Texture};
use halmark_tensor::{Access, ElementType, Structure, TensorType};
use naga::common::wgsl::TypeContext;
use naga::valid::GlobalUse;
use naga::{AddressSpace, GlobalVariable, Module, StorageAccess, TypeInner};
use std::fmt;
use std::sync::Arc;

/// A buffer, uniform, texture, sampler or immediate that an entry point uses. It displays as its
/// declaration.
#[derive(Debug)]
pub struct Binding {
    name: String,
    group: u32,
    binding: u32,
    role: Role,
    access: Access,
    layout: Arc<Layout>,
    place: Place,
}

/// What a [`Binding`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// A storage buffer, and whether it is declared `read_write`.
    Storage(bool),
    /// A uniform buffer.
    Uniform,
    /// Values that come with a launch.
    Immediate,
    /// A texture.
    Texture(Texture),
    /// A sampler, and whether it compares.
    Sampler(bool),
}

impl Binding {
    /// The error says why the variable cannot be bound.
    pub(crate) fn new(
        module: &Module,
        variable: &GlobalVariable,
        used: GlobalUse,
        layouts: &Layouts,
        place: Place,
    ) -> Result<Self, String> {
        let name = variable.name.clone().unwrap_or_default();
        let refuse = |what: &str| format!("`{name}` is {what}");
        let role = match (variable.space, &module.types[variable.ty].inner) {
            (_, TypeInner::BindingArray { .. }) => {
                return Err(refuse(
                    "a binding array, which halmark cannot bind; declare a variable for each element",
                ));
            }
            (AddressSpace::Storage { access }, _) => {
                Role::Storage(access.contains(StorageAccess::STORE))
            }
            (AddressSpace::Uniform, _) => Role::Uniform,
            (AddressSpace::Immediate, _) => Role::Immediate,
            (_, &TypeInner::Sampler { comparison }) => Role::Sampler(comparison),
            (
                _,
                &TypeInner::Image {
                    dim,
                    arrayed,
                    class,
                },
            ) => Role::Texture(Texture::new(dim, arrayed, class).ok_or_else(|| {
                refuse(
                    "multisampled or external, which halmark cannot fill; declare a plain texture",
                )
            })?),
            _ => {
                return Err(refuse(
                    "for ray tracing, which halmark cannot bind; pass the scene in buffers",
                ));
            }
        };
        let opaque = || Arc::new(Layout::opaque(module.to_ctx().type_to_string(variable.ty)));
        let slot = variable.binding.as_ref();
        let (group, binding) = slot.map_or((u32::MAX, u32::MAX), |it| (it.group, it.binding));
        let access = if used.contains(GlobalUse::ATOMIC)
            || used.contains(GlobalUse::READ | GlobalUse::WRITE)
        {
            Access::ReadWrite
        } else if used.contains(GlobalUse::WRITE) {
            Access::Write
        } else {
            Access::Read
        };
        let layout = layouts.get(&variable.ty).cloned().unwrap_or_else(opaque);
        Ok(Self {
            name,
            group,
            binding,
            role,
            access,
            layout,
            place,
        })
    }

    /// The variable's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number in `@group`. An immediate has the largest there is.
    pub fn group(&self) -> u32 {
        self.group
    }

    /// The number in `@binding`. An immediate has the largest there is.
    pub fn binding(&self) -> u32 {
        self.binding
    }

    /// What it is.
    pub fn role(&self) -> &Role {
        &self.role
    }

    /// Whether the address space is `uniform`.
    pub fn is_uniform(&self) -> bool {
        self.role == Role::Uniform
    }

    /// Whether it is declared so that it can be written.
    pub fn is_read_write(&self) -> bool {
        match &self.role {
            Role::Texture(Texture {
                texels: Texels::Stored(_, access, _),
                ..
            }) => access.writes(),
            role => *role == Role::Storage(true),
        }
    }

    /// What the entry point really does with it.
    pub fn access(&self) -> Access {
        self.access
    }

    /// The type, such as `array<vec4<f32>>`.
    pub fn wgsl_type(&self) -> &str {
        &self.layout.name
    }

    /// How the type lies in memory.
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    /// Where it is declared.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The fewest bytes that can be bound to it.
    pub fn min_byte_length(&self) -> u64 {
        self.layout.size
    }

    /// A type that fills it, such as `?xf32`, or its bytes if its scalars differ in type. A tensor
    /// of any other type and shape also binds, if its size fits. A sampler takes none.
    pub fn type_hint(&self) -> Option<TensorType> {
        let Role::Texture(texture) = &self.role else {
            return self.layout.tensor_type();
        };
        let element_type = if texture.texels == Texels::Float {
            ElementType::F32
        } else {
            ElementType::I32
        };
        let format = texture.format_for(element_type, 4);
        let rank = if matches!(texture.dimension, Dimension::Line | Dimension::Plane) {
            2
        } else {
            3
        };
        let dims = [vec![None; rank], vec![Some(format.channels)]].concat();
        let sampled = (texture.texels == Texels::Float).then(Structure::normalized);
        Some(
            TensorType::new(format.element_type, dims)
                .with_structure(format.structure().or(sampled)),
        )
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.role != Role::Immediate {
            write!(f, "@group({}) @binding({}) ", self.group, self.binding)?;
        }
        let space = match self.role {
            Role::Storage(true) => "<storage, read_write>",
            Role::Storage(false) => "<storage, read>",
            Role::Uniform => "<uniform>",
            Role::Immediate => "<immediate>",
            Role::Texture(_) | Role::Sampler(_) => "",
        };
        write!(f, "var{space} {}: {}", self.name, self.layout.name)
    }
}
