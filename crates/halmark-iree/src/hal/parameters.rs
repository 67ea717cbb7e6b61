//! The `io_parameters` module, which brings parameters into device memory.

use super::buffers::USAGE_IMMUTABLE;
use super::queue::Queued;
use super::{BufferObject, DeviceObject, Outcome, Runtime, text_of};
use crate::parameters::Contents;
use crate::{Error, ErrorKind, Module, Parameters, Result};
use halmark_hal::{BufferRange, CommandRecorder};
use halmark_tensor::ElementType;
use halmark_text::inert;
use halmark_vm::{Buffer, Call, Fact, ImportCall, List, Ref, Value};
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;

pub(super) const VERSION: u32 = 0;

/// A module's access to its parameters.
pub(crate) struct Provider {
    parameters: Parameters,
    /// By scope and key, how many bytes the initializers have read, where they have read only the
    /// start of a parameter, and otherwise `None`. Absent once they have finished.
    prefixes: Option<BTreeMap<(String, String), Option<u64>>>,
}

/// A part of a parameter, and its place in a buffer.
struct Span {
    key: String,
    parameter_offset: u64,
    buffer_offset: u64,
    length: u64,
}

impl Provider {
    pub(crate) fn new(parameters: Parameters) -> Self {
        Self {
            parameters,
            prefixes: Some(BTreeMap::new()),
        }
    }

    /// What suggests that a parameter is not of the shape and type that `modules` were compiled for.
    /// They state neither, so this shows only in what the initializers read, and in kernels' names.
    pub(crate) fn finish_initialization(&mut self, modules: &[Module]) -> Result<Vec<String>> {
        let (mut warnings, types) = (Vec::new(), LazyCell::new(|| element_types(modules)));
        for ((scope, key), prefix) in self.prefixes.take().unwrap_or_default() {
            let (contents, path) = self.parameters.find(&scope, &key)?;
            let own = self.parameters.element_type(&scope, &key);
            let like = own.and_then(|own| {
                // Narrow integers often hold packed weights, which no kernel's name tells of.
                types
                    .iter()
                    .find(|it| it.bit_count() == own.bit_count() || own.is_float() && it.is_float())
            });
            if let Some(read) = prefix.filter(|&read| read < contents.length()) {
                warnings.push(wrong_size(&key, path, contents, read).to_string());
            } else if let Some((own, like)) = own
                .zip(like)
                .filter(|(own, _)| !types.iter().any(|it| it.is_compatible_with(*own)))
            {
                warnings.push(inert(&format!(
                    "the parameter `{key}` is {own} in {}, but no kernel's name has that type, and some have {like}. Its bytes \
                     are used as they are, so pass parameters of the types that the module was compiled for",
                    path.display()
                )));
            }
        }
        Ok(warnings)
    }

    fn read(&mut self, scope: &str, span: &Span) -> Result<Contents> {
        let (contents, path) = self.parameters.find(scope, &span.key)?;
        let (offset, length) = (span.parameter_offset, span.length);
        if let Some(prefixes) = &mut self.prefixes {
            let name = (scope.into(), span.key.clone());
            let prefix = prefixes.entry(name).or_insert(Some(0));
            *prefix = prefix.filter(|_| offset == 0).map(|read| read.max(length));
        }
        let part = contents.slice(offset, length);
        part.ok_or_else(|| wrong_size(&span.key, path, contents, offset.saturating_add(length)))
    }
}

/// The types that the kernels' names end in, such as `f16xf32`. Empty if any name has none.
fn element_types(modules: &[Module]) -> Vec<ElementType> {
    let types = |name: &str| {
        let words = name.split('_').rev().map(|word| {
            word.split('x')
                .map(|it| it.parse().ok())
                .collect::<Option<Vec<_>>>()
        });
        words.flatten().next()
    };
    let all = modules
        .iter()
        .flat_map(Module::kernels)
        .map(types)
        .collect::<Option<Vec<_>>>();
    all.unwrap_or_default().concat()
}

/// A parameter that a module reads.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParameterUse {
    /// Its scope, which may be empty.
    pub scope: String,
    /// Its name there.
    pub key: String,
    /// How many bytes it must have, unless that is decided at run time.
    pub bytes: Option<u64>,
}

impl ParameterUse {
    pub(crate) fn list(calls: &[ImportCall<'_>]) -> Vec<Self> {
        let mut found = BTreeMap::<_, Option<u64>>::new();
        for call in calls
            .iter()
            .filter(|it| it.import().name().starts_with("io_parameters."))
        {
            let (scope, [.., Fact::Bytes(places), Fact::Bytes(keys), numbers]) =
                (call.arguments().get(4), call.arguments())
            else {
                continue;
            };
            let unknown = vec![0; places.len() * 3];
            let known = if let Fact::Bytes(numbers) = numbers {
                Some(*numbers)
            } else {
                None
            };
            for span in read_spans(places, keys, known.unwrap_or(&unknown)).unwrap_or_default() {
                let bytes = found
                    .entry((scope.and_then(|it| it.text()).unwrap_or_default(), span.key))
                    .or_default();
                *bytes = known
                    .map(|_| span.parameter_offset.saturating_add(span.length))
                    .max(*bytes);
            }
        }
        found
            .into_iter()
            .map(|((scope, key), bytes)| Self {
                scope: scope.into(),
                key,
                bytes,
            })
            .collect()
    }
}

fn wrong_size(key: &str, path: &Path, contents: &Contents, expected: u64) -> Error {
    let message = format!(
        "the parameter `{key}` has {} bytes in {}, but the module expects {expected}; pass \
         parameters of the shapes and types that it was compiled for",
        contents.length(),
        path.display(),
    );
    Error::new(ErrorKind::Parameter, message)
}

pub(super) fn load(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (queued, scope) = (Queued::read(call)?, scope(call)?);
    let (_affinity, _memory_types, usage) = (call.i64(), call.i32(), call.i32());
    let device = queued.device.to_rc::<DeviceObject>()?;
    let mut recorder = CommandRecorder::new();
    let mut buffers = Vec::new();
    for span in spans(call)? {
        let buffer = match runtime.parameters.read(&scope, &span)? {
            Contents::Stored(bytes) if usage & USAGE_IMMUTABLE != 0 && span.buffer_offset == 0 => {
                runtime.constants.import(&device.0, bytes)?
            }
            contents => {
                let size = span.buffer_offset.saturating_add(span.length);
                let buffer = device.0.allocate(size)?;
                let target = buffer.range(span.buffer_offset, span.length)?;
                record_read(&mut recorder, contents, target)?;
                buffer
            }
        };
        let buffer = BufferObject::new(&device, buffer.into());
        buffers.push(Value::from(Ref::from(buffer)));
    }
    queued.submit_recording(recorder)?;
    call.push(Ref::new(List::new(buffers)));
    Ok(())
}

pub(super) fn gather(runtime: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (queued, scope) = (Queued::read(call)?, scope(call)?);
    let buffer: &BufferObject = call.object()?;
    let mut recorder = CommandRecorder::new();
    for span in spans(call)? {
        let contents = runtime.parameters.read(&scope, &span)?;
        let target = buffer.range.slice(span.buffer_offset, Some(span.length))?;
        record_read(&mut recorder, contents, target)?;
    }
    queued.submit_recording(recorder)
}

/// IREE's tools refuse this too: they open parameter files for reading only.
pub(super) fn scatter(_: &mut Runtime, call: &mut Call<'_>) -> Outcome {
    let (queued, _source, _scope) = (Queued::read(call)?, call.reference(), call.reference());
    let Some(Span { key, .. }) = spans(call)?.into_iter().next() else {
        return queued.submit_recording(CommandRecorder::new());
    };
    let message = format!(
        "the module writes to the parameter `{key}`, but halmark never changes a parameter file; \
         return the value or keep it in a mutable global instead"
    );
    Err(Error::new(ErrorKind::Unsupported, message).into())
}

fn record_read(recorder: &mut CommandRecorder, contents: Contents, target: BufferRange) -> Outcome {
    match contents {
        _ if target.length() == 0 => {}
        Contents::Stored(bytes) => recorder.update(bytes, target.into())?,
        Contents::Splat { pattern, length }
            if pattern.len() <= 8
                && (length | target.offset()).is_multiple_of(pattern.len() as u64) =>
        {
            recorder.fill(target.into(), &pattern)?;
        }
        Contents::Splat { pattern, length } => {
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(length as usize)?;
            bytes.extend(pattern.iter().cycle().take(length as usize));
            recorder.update(bytes.into(), target.into())?;
        }
    }
    Ok(())
}

fn scope(call: &mut Call<'_>) -> Outcome<String> {
    Ok(call.optional_object()?.map(text_of).unwrap_or_default())
}

/// The next three arguments: where each key lies, the keys' text, and three numbers per span.
fn spans(call: &mut Call<'_>) -> Outcome<Vec<Span>> {
    let places = call.object::<Buffer>()?.bytes();
    let keys = call.object::<Buffer>()?.bytes();
    read_spans(&places, &keys, &call.object::<Buffer>()?.bytes())
}

fn read_spans(places: &[u8], keys: &[u8], numbers: &[u8]) -> Outcome<Vec<Span>> {
    let places = places.as_chunks::<4>().0.as_chunks::<2>().0;
    let spans = numbers.as_chunks::<8>().0.as_chunks::<3>().0;
    let span = |(index, numbers): (usize, &[[u8; 8]; 3])| {
        let [start, key_length] = places.get(index)?.map(|it| u32::from_le_bytes(it) as usize);
        let [parameter_offset, buffer_offset, length] = numbers.map(u64::from_le_bytes);
        Some(Span {
            key: String::from_utf8_lossy(keys.get(start..)?.get(..key_length)?).into_owned(),
            parameter_offset,
            buffer_offset,
            length,
        })
    };
    let is_whole = size_of_val(spans) == numbers.len();
    let spans: Option<_> = spans.iter().enumerate().map(span).collect();
    Ok((spans.filter(|_| is_whole)).ok_or("the module's table of parameters is damaged")?)
}
