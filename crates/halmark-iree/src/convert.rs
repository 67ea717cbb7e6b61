//! Moves values between the host and the module.

use crate::hal::{BufferObject, DENSE_ROW_MAJOR, DeviceObject, View};
use halmark_program::{Error, ErrorKind, Result, Value, ValueType};
use halmark_tensor::Scalar;
use halmark_vm::{List, Ref, Value as VmValue};
use std::rc::Rc;

/// The deepest nesting of lists that is copied. It also stops a list that contains itself.
const MAX_LIST_DEPTH: usize = 64;

/// Makes an argument of `value`, with its data on `device`.
pub(crate) fn to_module(
    value: &Value,
    expected: &ValueType,
    device: Option<&Rc<DeviceObject>>,
) -> Result<VmValue> {
    let upload = |bytes: &[u8]| -> Result<Rc<BufferObject>> {
        let device = device.ok_or_else(|| invalid("a tensor needs a module that uses a device"))?;
        Ok(BufferObject::new(device, device.0.upload(bytes)?.whole()))
    };
    Ok(match (value, expected) {
        (Value::Scalar(scalar), ValueType::Scalar(wanted)) if scalar.scalar_type() != *wanted => {
            return Err(invalid(format!(
                "expected a primitive {wanted}, but got {scalar}"
            )));
        }
        (Value::Scalar(Scalar::I32(number)), ValueType::Scalar(_)) => (*number).into(),
        (Value::Scalar(Scalar::I64(number)), ValueType::Scalar(_)) => (*number).into(),
        (Value::Scalar(Scalar::F32(number)), ValueType::Scalar(_)) => (*number).into(),
        (Value::Scalar(Scalar::F64(number)), ValueType::Scalar(_)) => (*number).into(),
        (_, ValueType::Scalar(wanted)) => {
            return Err(invalid(format!(
                "expected a primitive {wanted}, such as {wanted}=1"
            )));
        }
        (Value::Scalar(scalar), _) => {
            return Err(invalid(format!(
                "expected a tensor or other object, but got {scalar}"
            )));
        }
        (Value::Tensor(tensor), ValueType::Buffer) => Ref::from(upload(tensor.bytes())?).into(),
        (Value::Buffer(bytes), _) => Ref::from(upload(bytes)?).into(),
        (Value::Tensor(tensor), _) => Ref::new(View {
            buffer: upload(tensor.bytes())?,
            element_type: tensor.element_type().hal_code(),
            encoding: DENSE_ROW_MAJOR,
            shape: tensor.shape().iter().map(|&dim| dim as i64).collect(),
        })
        .into(),
        (Value::List(items), _) => {
            let convert = |item| match item {
                &Value::Scalar(scalar) => {
                    to_module(item, &ValueType::Scalar(scalar.scalar_type()), device)
                }
                _ => to_module(item, &ValueType::Unknown, device),
            };
            Ref::new(List::new(items.iter().map(convert).collect::<Result<_>>()?)).into()
        }
        (Value::Null, _) => Ref::NULL.into(),
        _ => return Err(invalid("this kind of value cannot be an input")),
    })
}

/// A deep copy of `value` in host memory.
pub(crate) fn to_host(value: &VmValue, depth: usize) -> Result<Value> {
    let reference = match *value {
        VmValue::I32(number) => return Ok(Scalar::I32(number).into()),
        VmValue::I64(number) => return Ok(Scalar::I64(number).into()),
        VmValue::F32(number) => return Ok(Scalar::F32(number).into()),
        VmValue::F64(number) => return Ok(Scalar::F64(number).into()),
        VmValue::Ref(ref reference) => reference,
    };
    if let Some(view) = reference.downcast::<View>() {
        view.to_tensor().map(Value::Tensor)
    } else if let Some(buffer) = reference.downcast::<BufferObject>() {
        buffer.to_vec(buffer.range.length()).map(Value::Buffer)
    } else if let Some(list) = reference.downcast::<List>() {
        if depth == MAX_LIST_DEPTH {
            let message = format!("an output has lists nested more than {MAX_LIST_DEPTH} deep");
            return Err(Error::new(ErrorKind::Failed, message));
        }
        let items = list.to_vec();
        items
            .iter()
            .map(|item| to_host(item, depth + 1))
            .collect::<Result<_>>()
            .map(Value::List)
    } else if reference.is_null() {
        Ok(Value::Null)
    } else {
        Ok(Value::Opaque(reference.type_name().into()))
    }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidInput, message)
}
