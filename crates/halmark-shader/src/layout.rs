//! How a WGSL type lies in memory, and which buffers fit it.

use crate::number::Scalar;
use halmark_tensor::{ElementType, Structure, TensorType};
use naga::{ArraySize, Handle, Module, Type, TypeInner};
use std::collections::HashMap;
use std::sync::Arc;

/// How a type that a buffer can hold lies in memory.
#[derive(Debug)]
pub struct Layout {
    /// The type as WGSL writes it.
    pub name: String,
    /// The size in bytes, counting one element of a runtime-sized array.
    pub size: u64,
    /// What it is made of.
    pub shape: Shape,
    /// The type of every scalar within, if they agree.
    scalar: Option<Scalar>,
    /// This layout as a tensor's structure. A type that contains a `bool` has none.
    structure: Option<Structure>,
}

/// The parts of a [`Layout`].
#[derive(Debug)]
#[non_exhaustive]
pub enum Shape {
    /// A scalar or an atomic.
    Scalar(Scalar),
    /// A vector, a matrix's columns or an array.
    Sequence {
        /// Each element.
        element: Arc<Layout>,
        /// How many there are, unless it is a runtime-sized array.
        count: Option<u32>,
        /// The bytes from one element to the next.
        stride: u32,
    },
    /// A struct.
    Struct(Vec<Field>),
    /// A texture or a sampler.
    Opaque,
}

/// A member of a struct.
#[derive(Debug)]
#[non_exhaustive]
pub struct Field {
    /// The name.
    pub name: String,
    /// The bytes before it in the struct.
    pub offset: u32,
    /// Its type.
    pub layout: Arc<Layout>,
}

/// The layout of every type that a buffer can hold.
pub(crate) type Layouts = HashMap<Handle<Type>, Arc<Layout>>;

pub(crate) fn layouts(module: &Module) -> Layouts {
    let mut known = HashMap::new();
    // A type comes after its parts.
    for (handle, ty) in module.types.iter() {
        if let Some(layout) = Layout::new(ty, &known) {
            known.insert(handle, Arc::new(layout));
        }
    }
    known
}

impl Layout {
    fn new(ty: &Type, known: &Layouts) -> Option<Self> {
        Some(match ty.inner {
            TypeInner::Scalar(scalar) => Self::scalar(scalar, false),
            TypeInner::Atomic(scalar) => Self::scalar(scalar, true),
            TypeInner::Vector { size, scalar } => Self::vector(size as u32, scalar),
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => {
                let (columns, rows) = (columns as u32, rows as u32);
                let name = format!("mat{columns}x{rows}<{}>", Scalar(scalar));
                let stride = rows.next_power_of_two() * u32::from(scalar.width);
                let column = Arc::new(Self::vector(rows, scalar));
                Self::sequence(name, column, Some(columns), stride)
            }
            TypeInner::Array { base, size, stride } => {
                let element = known.get(&base)?.clone();
                let (name, count) = match size {
                    ArraySize::Constant(count) => (
                        format!("array<{}, {count}>", element.name),
                        Some(count.get()),
                    ),
                    ArraySize::Dynamic => (format!("array<{}>", element.name), None),
                    ArraySize::Pending(_) => return None,
                };
                Self::sequence(name, element, count, stride)
            }
            TypeInner::Struct { ref members, span } => {
                let field = |member: &naga::StructMember| {
                    Some(Field {
                        name: member.name.clone()?,
                        offset: member.offset,
                        layout: known.get(&member.ty)?.clone(),
                    })
                };
                let fields = members.iter().map(field).collect::<Option<Vec<_>>>()?;
                let scalar = fields.first()?.layout.scalar;
                let member =
                    |it: &Field| Some((it.name.clone(), it.offset, it.layout.structure.clone()?));
                let (name, members) = (
                    ty.name.clone()?,
                    fields.iter().map(member).collect::<Option<_>>(),
                );
                Self {
                    structure: members.map(|it| Structure::record(&name, it, span)),
                    name,
                    size: span.into(),
                    scalar: scalar.filter(|_| fields.iter().all(|f| f.layout.scalar == scalar)),
                    shape: Shape::Struct(fields),
                }
            }
            _ => return None,
        })
    }

    pub(crate) fn opaque(name: String) -> Self {
        Self {
            name,
            size: 0,
            shape: Shape::Opaque,
            scalar: None,
            structure: None,
        }
    }

    fn scalar(scalar: naga::Scalar, is_atomic: bool) -> Self {
        let plain = Scalar(scalar).to_string();
        let name = if is_atomic {
            format!("atomic<{plain}>")
        } else {
            plain.clone()
        };
        let element_type = plain.parse().ok().filter(|_| scalar != naga::Scalar::BOOL);
        Self {
            structure: element_type.map(|it| Structure::scalar(&name, it, is_atomic)),
            name,
            size: scalar.width.into(),
            shape: Shape::Scalar(Scalar(scalar)),
            scalar: Some(Scalar(scalar)),
        }
    }

    fn vector(count: u32, scalar: naga::Scalar) -> Self {
        let name = format!("vec{count}<{}>", Scalar(scalar));
        let element = Arc::new(Self::scalar(scalar, false));
        Self::sequence(name, element, Some(count), scalar.width.into())
    }

    fn sequence(name: String, element: Arc<Self>, count: Option<u32>, stride: u32) -> Self {
        Self {
            structure: (element.structure.clone())
                .map(|it| Structure::array(&name, it, count, stride)),
            name,
            size: u64::from(count.unwrap_or(1)) * u64::from(stride),
            scalar: element.scalar,
            shape: Shape::Sequence {
                element,
                count,
                stride,
            },
        }
    }

    /// The scalar type and the shape of a buffer of this type, whose runtime-sized array has
    /// `length` elements. One with structs or padding is its bytes.
    pub fn buffer(&self, length: usize) -> Option<(ElementType, Vec<usize>)> {
        let Some(element_type) = self.dense_type() else {
            return Some((
                ElementType::BYTES,
                vec![self.structure.as_ref()?.size(length)],
            ));
        };
        let (mut shape, mut part) = (Vec::new(), self);
        while let Shape::Sequence { element, count, .. } = &part.shape {
            shape.push(count.map_or(length, |it| it as usize));
            part = element;
        }
        Some((element_type, shape))
    }

    /// The elements of the runtime-sized array that ends the type, if one does.
    pub fn open_element(&self) -> Option<&Self> {
        match &self.shape {
            Shape::Sequence {
                count: None,
                element,
                ..
            } => Some(element),
            Shape::Struct(fields) => fields.last()?.layout.open_element(),
            _ => None,
        }
    }

    /// The offset and stride of the runtime-sized array that ends the type.
    fn tail(&self) -> Option<(u64, u64)> {
        match &self.shape {
            Shape::Sequence {
                count: None,
                stride,
                ..
            } => Some((0, (*stride).into())),
            Shape::Struct(fields) => {
                let last = fields.last()?;
                let (_, stride) = last.layout.tail()?;
                Some((last.offset.into(), stride))
            }
            _ => None,
        }
    }

    /// Says what the type needs, if a buffer of `length` bytes does not fit it.
    pub fn check_fit(&self, length: u64) -> Result<(), String> {
        let name = &self.name;
        match self.tail() {
            _ if length < self.size => Err(format!("{name} needs at least {}", self.size)),
            Some((0, stride)) if !length.is_multiple_of(stride) => {
                Err(format!("{name} needs a multiple of {stride}"))
            }
            // The struct's own size may end in padding.
            Some((offset, stride))
                if length != self.size && !(length - offset).is_multiple_of(stride) =>
            {
                Err(format!("{name} needs {offset} plus a multiple of {stride}"))
            }
            _ => Ok(()),
        }
    }

    /// The structure of a buffer of `own` elements that is bound to this type, or `None` if `own`
    /// already describes its contents.
    pub fn structure(&self, own: ElementType) -> Option<Structure> {
        // WGSL has no atomic floats, and packs narrow ones into integers.
        let holds_own = |declared: ElementType| {
            declared.is_compatible_with(own)
                || declared.is_integer()
                    && own != ElementType::BYTES
                    && (own.bit_count() < declared.bit_count() || self.name.contains("atomic<"))
        };
        (self.structure.clone()).filter(|_| !self.dense_type().is_some_and(holds_own))
    }

    /// The type of its scalars, if it has no struct and no padding.
    fn dense_type(&self) -> Option<ElementType> {
        match &self.shape {
            Shape::Scalar(scalar) => scalar.to_string().parse().ok(),
            Shape::Sequence {
                element, stride, ..
            } if element.size == u64::from(*stride) => element.dense_type(),
            _ => None,
        }
    }

    /// The flat tensor type that fills it, padding included: of its scalars if they agree, and
    /// otherwise of bytes.
    pub(crate) fn tensor_type(&self) -> Option<TensorType> {
        let own = self.scalar.and_then(|it| it.to_string().parse().ok());
        let own = own.unwrap_or(ElementType::BYTES);
        let dims = match self.shape {
            Shape::Opaque => return None,
            Shape::Scalar(_) => Vec::new(),
            _ if self.tail().is_some() => vec![None],
            _ => vec![usize::try_from(self.size / (own.bit_count() as u64 / 8)).ok()],
        };
        Some(TensorType::new(own, dims).with_structure(self.structure(own)))
    }
}
