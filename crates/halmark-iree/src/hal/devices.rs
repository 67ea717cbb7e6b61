//! Finding devices, asking them questions and loading kernels onto them.

use super::{Outcome, Runtime, object, text};
use halmark_hal::{Device, DeviceInfo, DeviceKind, Executable, ExecutableSource};
use halmark_vm::{Buffer, Call, Ref};
use std::rc::Rc;

pub(crate) struct DeviceObject(pub(crate) Device);
pub(super) struct Allocator(pub(super) Rc<DeviceObject>);
pub(super) struct ExecutableObject(pub(super) Executable);

object!(DeviceObject, "hal.device");
object!(Allocator, "hal.allocator");
object!(ExecutableObject, "hal.executable");

pub(super) fn count(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    call.push(runtime.devices.len() as i32);
    Ok(())
}

pub(super) fn get(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let device = runtime.devices.get(call.i32() as usize);
    call.push(device.cloned().map_or(Ref::NULL, Ref::from));
    Ok(())
}

pub(super) fn allocator(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let device: &DeviceObject = call.object()?;
    let index = runtime
        .devices
        .iter()
        .position(|known| std::ptr::eq(&**known, device));
    call.push(runtime.allocators[index.ok_or("the device belongs to another program")?].clone());
    Ok(())
}

/// Picks the device on which to put a buffer that several will use. The first is as good as any.
pub(super) fn select(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (_memory_types, _usage, _flags) = (call.i32(), call.i32(), call.i64());
    if call.count() == 0 {
        return Err("there is no device to choose from".into());
    }
    let (device, affinity) = (call.reference().clone(), call.i64());
    call.push(device);
    call.push(affinity);
    Ok(())
}

pub(super) fn query(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let DeviceObject(device) = call.object()?;
    ask(device, call)
}

/// Answers the category and the key that come next.
pub(super) fn ask(device: &Device, call: &mut Call<'_>) -> Outcome {
    let answer = answer(device.info(), &text(call)?, &text(call)?);
    call.push(i32::from(answer.is_some()));
    call.push(answer.unwrap_or(0));
    Ok(())
}

fn answer(info: &DeviceInfo, category: &str, key: &str) -> Option<i64> {
    // `vulkan://1` is a `vulkan` device.
    let id = info.name.split("://").next().unwrap_or_default();
    Some(match (category, key) {
        ("hal.device.id", pattern) => matches_glob(pattern, id).into(),
        ("hal.executable.format", format) => info.loads(format).into(),
        ("hal.device", "concurrency") => 1,
        ("hal.dispatch", "concurrency") => info.workers? as i64,
        ("hal.cpu", feature) if info.kind == DeviceKind::Cpu => {
            info.features.iter().any(|known| known == feature).into()
        }
        _ => return None,
    })
}

/// Whether `text` matches `pattern`, in which `*` is any run of characters and `?` any one.
fn matches_glob(pattern: &str, text: &str) -> bool {
    // Which prefixes of `text` the pattern so far can match.
    let mut matched = vec![false; text.len() + 1];
    matched[0] = true;
    for symbol in pattern.bytes() {
        if symbol == b'*' {
            let first = matched
                .iter()
                .position(|&prefix| prefix)
                .unwrap_or(matched.len());
            matched[first..].fill(true);
            continue;
        }
        for (index, byte) in text.bytes().enumerate().rev() {
            matched[index + 1] = matched[index] && (symbol == b'?' || symbol == byte);
        }
        matched[0] = false;
    }
    matched[text.len()]
}

pub(super) fn create_executable(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (DeviceObject(device), _affinity) = (call.object()?, call.i64());
    load(device, call)
}

/// Loads the format, the code and the constants that come next.
pub(super) fn load(device: &Device, call: &mut Call<'_>) -> Outcome {
    let format = text(call)?;
    let data = call.object::<Buffer>()?.bytes();
    let constant_bytes = call
        .optional_object::<Buffer>()?
        .map(|buffer| buffer.bytes().to_vec());
    let (words, []) = constant_bytes.as_deref().unwrap_or_default().as_chunks() else {
        return Err("an executable's constants are not whole 32-bit values".into());
    };
    let constants: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
    let mut source = ExecutableSource::new(&format, &data);
    source.constants = &constants;
    call.push(Ref::new(ExecutableObject(device.load_executable(&source)?)));
    Ok(())
}

pub(super) fn lookup_function(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let ExecutableObject(executable) = call.object()?;
    // Programs with dynamic shapes do this for every dispatch of every call.
    let name = call.object::<Buffer>()?.bytes();
    let name = String::from_utf8_lossy(&name);
    let index = executable
        .find(&name)
        .ok_or_else(|| format!("there is no kernel {}", halmark_text::quoted(&name)))?;
    call.push(index as i64);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::matches_glob;

    #[test]
    fn device_ids_match_as_globs() {
        for pattern in ["local*", "*", "local-task", "l?cal*k", "*-*", "local-task*"] {
            assert!(matches_glob(pattern, "local-task"), "{pattern}");
        }
        for pattern in ["", "local", "vulkan*", "*sync", "local-task?"] {
            assert!(!matches_glob(pattern, "local-task"), "{pattern}");
        }
    }
}
