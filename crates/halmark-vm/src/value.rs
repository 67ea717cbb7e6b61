//! The values that registers hold: four kinds of number, and references.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use crate::Error;

/// A value that crosses between the host and the VM.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A 32-bit integer.
    I32(i32),
    /// A 64-bit integer.
    I64(i64),
    /// A 32-bit float.
    F32(f32),
    /// A 64-bit float.
    F64(f64),
    /// A reference, which may be null.
    Ref(Ref),
}

/// The type of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueType {
    /// A 32-bit integer.
    I32,
    /// A 64-bit integer.
    I64,
    /// A 32-bit float.
    F32,
    /// A 64-bit float.
    F64,
    /// A reference to an object of any type.
    Ref,
}

impl Value {
    /// The value's type.
    #[inline]
    pub fn value_type(&self) -> ValueType {
        match self {
            Self::I32(_) => ValueType::I32,
            Self::I64(_) => ValueType::I64,
            Self::F32(_) => ValueType::F32,
            Self::F64(_) => ValueType::F64,
            Self::Ref(_) => ValueType::Ref,
        }
    }

    /// The number that a scalar register holds. A reference has no bits, and comes out null.
    #[inline]
    pub(crate) fn from_cell(value_type: ValueType, cell: u64) -> Self {
        match value_type {
            ValueType::I32 => Self::I32(Scalar::from_cell(cell)),
            ValueType::I64 => Self::I64(Scalar::from_cell(cell)),
            ValueType::F32 => Self::F32(Scalar::from_cell(cell)),
            ValueType::F64 => Self::F64(Scalar::from_cell(cell)),
            ValueType::Ref => Self::Ref(Ref::NULL),
        }
    }

    /// The inverse of [`Self::from_cell`].
    #[inline]
    pub(crate) fn to_cell(&self) -> u64 {
        match *self {
            Self::I32(number) => number.to_cell(),
            Self::I64(number) => number.to_cell(),
            Self::F32(number) => number.to_cell(),
            Self::F64(number) => number.to_cell(),
            Self::Ref(_) => 0,
        }
    }
}

macro_rules! value_from {
    ($($variant:ident($inner:ty)),*) => {$(
        impl From<$inner> for Value {
            #[inline]
            fn from(inner: $inner) -> Self {
                Self::$variant(inner)
            }
        }
    )*};
}

value_from!(I32(i32), I64(i64), F32(f32), F64(f64), Ref(Ref));

impl ValueType {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::F32 => "f32",
            Self::F64 => "f64",
            Self::Ref => "ref",
        }
    }

    pub(crate) fn is_wide(self) -> bool {
        matches!(self, Self::I64 | Self::F64)
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Something that a [`Ref`] can point to: a [`Buffer`](crate::Buffer), a [`List`](crate::List)
/// or an object of the host's.
pub trait Object: Any {
    /// The name by which modules know the type, such as `hal.buffer_view`.
    fn type_name() -> &'static str
    where
        Self: Sized;
}

/// The object-safe side of [`Object`].
trait Erased: Any {
    fn type_name(&self) -> &'static str;
}

impl<T: Object> Erased for T {
    fn type_name(&self) -> &'static str {
        T::type_name()
    }
}

/// A counted reference to an [`Object`], or null. References are equal if they point to the
/// same object.
#[derive(Clone, Default)]
pub struct Ref(Option<Rc<dyn Erased>>);

impl Ref {
    /// The null reference.
    pub const NULL: Self = Self(None);

    /// A reference to a new object. `Ref::from(Rc<T>)` refers to an existing one.
    pub fn new<T: Object>(object: T) -> Self {
        Rc::new(object).into()
    }

    /// Whether the reference is null.
    #[inline]
    pub fn is_null(&self) -> bool {
        self.0.is_none()
    }

    /// The name of the object's type, or `null`.
    #[inline]
    pub fn type_name(&self) -> &'static str {
        self.0.as_deref().map_or("null", Erased::type_name)
    }

    /// The object, if it is a `T`.
    #[inline]
    pub fn downcast<T: Object>(&self) -> Option<&T> {
        (self.0.as_deref()? as &dyn Any).downcast_ref()
    }

    /// The object. Null or another type is an error that names both types.
    #[inline]
    pub fn get<T: Object>(&self) -> Result<&T, Error> {
        self.downcast()
            .ok_or_else(|| Error::wrong_type(T::type_name(), self.type_name()))
    }

    /// Like [`Self::get`], but null gives `None`.
    #[inline]
    pub fn get_optional<T: Object>(&self) -> Result<Option<&T>, Error> {
        if self.is_null() {
            Ok(None)
        } else {
            self.get().map(Some)
        }
    }

    /// Like [`Self::get`], but shares ownership of the object.
    pub fn to_rc<T: Object>(&self) -> Result<Rc<T>, Error> {
        let object = self
            .0
            .clone()
            .and_then(|object| (object as Rc<dyn Any>).downcast().ok());
        object.ok_or_else(|| Error::wrong_type(T::type_name(), self.type_name()))
    }

    /// Whether dropping this reference drops the object.
    pub(crate) fn is_last(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|object| Rc::strong_count(object) == 1)
    }
}

impl<T: Object> From<Rc<T>> for Ref {
    #[inline]
    fn from(object: Rc<T>) -> Self {
        Self(Some(object))
    }
}

impl PartialEq for Ref {
    fn eq(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Some(left), Some(right)) => Rc::ptr_eq(left, right),
            (left, right) => left.is_none() && right.is_none(),
        }
    }
}

impl Eq for Ref {}

impl fmt::Debug for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.type_name())
    }
}

/// An entry of a module's type table.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    /// Any number or reference.
    Variant,
    I8,
    I16,
    Number(ValueType),
    AnyRef,
    Object(std::sync::Arc<str>),
}

impl Type {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "i8" => Self::I8,
            "i16" => Self::I16,
            "i32" => Self::Number(ValueType::I32),
            "i64" => Self::Number(ValueType::I64),
            "f32" => Self::Number(ValueType::F32),
            "f64" => Self::Number(ValueType::F64),
            "!vm.opaque" | "?" => Self::Variant,
            "!vm.ref<?>" => Self::AnyRef,
            // Lists have one type at run time, whatever they hold.
            _ if name.starts_with("!vm.list") => Self::Object("vm.list".into()),
            _ => Self::Object(name.strip_prefix('!')?.into()),
        })
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Variant => "any value",
            Self::I8 => "i8",
            Self::I16 => "i16",
            Self::Number(number) => number.name(),
            Self::AnyRef => "ref",
            Self::Object(name) => name,
        }
    }

    #[inline]
    pub(crate) fn admits(&self, reference: &Ref) -> bool {
        match self {
            Self::Variant | Self::AnyRef => true,
            Self::Object(name) => reference.is_null() || **name == *reference.type_name(),
            Self::I8 | Self::I16 | Self::Number(_) => false,
        }
    }

    #[inline]
    pub(crate) fn check(&self, reference: Ref) -> Result<Ref, Error> {
        if self.admits(&reference) {
            Ok(reference)
        } else {
            Err(Error::wrong_type(self.name(), reference.type_name()))
        }
    }
}

/// A number as a scalar register holds it.
///
/// Bytecode gives a 64-bit value two 32-bit registers. Here every register is a 64-bit cell and
/// such a value lies whole in the first of its two, so that a copy needs no type.
pub(crate) trait Scalar: Copy {
    const TYPE: ValueType;

    fn from_cell(cell: u64) -> Self;
    fn to_cell(self) -> u64;
}

macro_rules! scalars {
    ($($number:ty: $value_type:ident, |$cell:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Scalar for $number {
            const TYPE: ValueType = ValueType::$value_type;

            #[inline(always)]
            fn from_cell($cell: u64) -> Self {
                $from
            }

            #[inline(always)]
            fn to_cell(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

scalars! {
    bool: I32, |cell| cell as u32 != 0, |value| value.into();
    u32: I32, |cell| cell as u32, |value| value.into();
    i32: I32, |cell| cell as i32, |value| (value as u32).into();
    u64: I64, |cell| cell, |value| value;
    i64: I64, |cell| cell as i64, |value| value as u64;
    f32: F32, |cell| f32::from_bits(cell as u32), |value| value.to_bits().into();
    f64: F64, |cell| f64::from_bits(cell), |value| value.to_bits();
}
