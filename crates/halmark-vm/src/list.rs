//! Lists: shared, growable sequences of values.

use std::cell::RefCell;
use std::fmt;

use crate::value::Type;
use crate::{Error, Limit, Object, Ref, Value, ValueType};

/// A shared, mutable list: the type `vm.list`.
///
/// A list made by the host holds any mix of values. One made by a program may hold a single
/// type, to which numbers are converted. Lists are counted references, so a list that contains
/// itself is never freed.
pub struct List {
    element_type: Type,
    elements: RefCell<Vec<Value>>,
}

impl List {
    /// A list of `elements` that can hold any value.
    pub fn new(elements: Vec<Value>) -> Self {
        Self {
            element_type: Type::Variant,
            elements: RefCell::new(elements),
        }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.elements.borrow().len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The element at `index`. One that was never set is zero or null.
    pub fn get(&self, index: usize) -> Result<Value, Error> {
        let elements = self.elements.borrow();
        elements
            .get(index)
            .cloned()
            .ok_or_else(|| out_of_bounds(index, elements.len()))
    }

    /// Replaces the element at `index`. It fails if the list cannot hold the value's type.
    pub fn set(&self, index: usize, value: Value) -> Result<(), Error> {
        let value = self.convert(value)?;
        let mut elements = self.elements.borrow_mut();
        let len = elements.len();
        let element = elements
            .get_mut(index)
            .ok_or_else(|| out_of_bounds(index, len))?;
        let previous = std::mem::replace(element, value);
        // Dropping an element can run a host's code, which may look at this list.
        drop(elements);
        drop(previous);
        Ok(())
    }

    /// Changes the length, up to [`Limit::ListLength`]. New elements are zero or null.
    pub fn resize(&self, len: usize) -> Result<(), Error> {
        Limit::ListLength.check(len)?;
        let filler = match self.element_type {
            Type::I8 | Type::I16 => Value::I32(0),
            Type::Number(number) => Value::from_cell(number, 0),
            Type::Variant | Type::AnyRef | Type::Object(_) => Value::Ref(Ref::NULL),
        };
        let mut elements = self.elements.borrow_mut();
        let kept = len.min(elements.len());
        let removed: Vec<Value> = elements.drain(kept..).collect();
        elements.resize(len, filler);
        drop(elements);
        drop(removed);
        Ok(())
    }

    /// A copy of the elements.
    pub fn to_vec(&self) -> Vec<Value> {
        self.elements.borrow().clone()
    }

    pub(crate) fn of_type(element_type: Type) -> Self {
        Self {
            element_type,
            elements: RefCell::default(),
        }
    }

    fn convert(&self, value: Value) -> Result<Value, Error> {
        let narrow = |value| convert_number(value, ValueType::I32).map(|value| value.to_cell());
        match (&self.element_type, value) {
            (Type::Variant, value) => Ok(value),
            (element_type, Value::Ref(reference)) => element_type.check(reference).map(Value::Ref),
            (Type::I8, value) => Ok(Value::I32((narrow(value)? as i8).into())),
            (Type::I16, value) => Ok(Value::I32((narrow(value)? as i16).into())),
            (Type::Number(number), value) => convert_number(value, *number),
            (element_type, value) => Err(Error::wrong_type(
                element_type.name(),
                value.value_type().name(),
            )),
        }
    }
}

/// Changes a number's width. Integers and floats do not convert into each other.
pub(crate) fn convert_number(value: Value, target: ValueType) -> Result<Value, Error> {
    match (value, target) {
        (Value::I32(number), ValueType::I64) => Ok(Value::I64(number.into())),
        (Value::I64(number), ValueType::I32) => Ok(Value::I32(number as i32)),
        (Value::F32(number), ValueType::F64) => Ok(Value::F64(number.into())),
        (Value::F64(number), ValueType::F32) => Ok(Value::F32(number as f32)),
        (Value::Ref(reference), _) => Err(Error::wrong_type(target.name(), reference.type_name())),
        (value, _) if value.value_type() == target => Ok(value),
        (value, _) => Err(Error::wrong_type(target.name(), value.value_type().name())),
    }
}

impl Object for List {
    fn type_name() -> &'static str {
        "vm.list"
    }
}

impl Drop for List {
    /// Empties nested lists in a loop, because recursion would overflow the stack on a long chain.
    fn drop(&mut self) {
        let pending = self.elements.get_mut();
        while let Some(value) = pending.pop() {
            if let Value::Ref(reference) = &value
                && reference.is_last()
                && let Some(list) = reference.downcast::<List>()
            {
                pending.append(&mut list.elements.borrow_mut());
            }
        }
    }
}

impl fmt::Debug for List {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.elements.borrow().iter())
            .finish()
    }
}

fn out_of_bounds(index: usize, len: usize) -> Error {
    Error::trap(format_args!(
        "index {index} lies outside a list of {len} elements"
    ))
}
