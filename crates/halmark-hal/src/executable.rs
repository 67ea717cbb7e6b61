//! Kernels, before and after a device has loaded them.

use crate::{Error, Payload, Result, next_id};
use std::fmt;
use std::sync::Arc;

/// Code for a device to load.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ExecutableSource<'a> {
    /// One of the device's [`executable_formats`](crate::DeviceInfo::executable_formats).
    pub format: &'a str,
    /// The code, in that format.
    pub data: &'a [u8],
    /// Values that the code reads by position, fixed for the life of the executable.
    pub constants: &'a [u32],
    /// For source code, the one entry point to compile, unless it has only one. Its bindings are
    /// the buffers that it uses, in the order of their groups and then their numbers, and after
    /// those its textures. Its constants are its immediate data.
    pub entry_point: Option<&'a str>,
    /// For source code, values that it reads by name, fixed for the life of the executable.
    pub overrides: &'a [(String, f64)],
    /// For source code, what to call the function if not by its entry point's name.
    pub function_name: Option<&'a str>,
    /// For source code, where the entry point was written, for [`FunctionInfo::source`].
    pub location: Option<&'a SourceLocation>,
    /// For source code, each texture and sampler that it uses, in that order too.
    pub resources: &'a [Resource],
}

/// What a kernel gets for a texture or a sampler, in WebGPU's words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resource {
    /// A dispatch binds a whole buffer of packed texels for each of its levels.
    Texture {
        /// Such as `rgba8unorm`.
        format: String,
        /// The width, the height, and the depth or the layers.
        size: [u32; 3],
        /// How many mip levels it has.
        levels: u32,
    },
    /// A dispatch binds nothing for it.
    Sampler {
        /// `nearest` or `linear`, for magnifying, for minifying and between mip levels.
        filters: [String; 3],
        /// Such as `repeat`, along u, v and w.
        addresses: [String; 3],
        /// Such as `less`, if it compares.
        compare: Option<String>,
    },
}

impl<'a> ExecutableSource<'a> {
    /// Code with nothing else set.
    pub fn new(format: &'a str, data: &'a [u8]) -> Self {
        Self {
            format,
            data,
            constants: &[],
            entry_point: None,
            overrides: &[],
            function_name: None,
            location: None,
            resources: &[],
        }
    }
}

/// A function that an executable offers for dispatch.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FunctionInfo {
    /// The name, which also names its row in a profile.
    pub name: String,
    /// How many 32-bit constants each dispatch must pass.
    pub constant_count: usize,
    /// How many buffers each dispatch must bind.
    pub binding_count: usize,
    /// The size of a workgroup along x, y and z, if the code declares one.
    pub workgroup_size: Option<[u32; 3]>,
    /// Where it was written, if the code says so.
    pub source: Option<SourceLocation>,
}

/// A line of a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLocation {
    /// The path, as the compiler or the user gave it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
}

impl SourceLocation {
    /// `None` for an empty path or line 0, which is how compilers say that they do not know.
    pub fn new(file: impl Into<String>, line: u32) -> Option<Self> {
        let file = file.into();
        (!file.is_empty() && line > 0).then_some(Self { file, line })
    }
}

impl FunctionInfo {
    /// Describes a function.
    pub fn new(name: impl Into<String>, constant_count: usize, binding_count: usize) -> Self {
        Self {
            name: name.into(),
            constant_count,
            binding_count,
            workgroup_size: None,
            source: None,
        }
    }
}

/// A handle to loaded code.
#[derive(Clone)]
pub struct Executable(Arc<Loaded>);

struct Loaded {
    id: u64,
    functions: Vec<FunctionInfo>,
    code: Payload,
}

impl Executable {
    /// For back ends: an executable that offers `functions` and keeps `code` alive.
    pub fn new(functions: Vec<FunctionInfo>, code: Payload) -> Self {
        Self(Arc::new(Loaded {
            id: next_id(),
            functions,
            code,
        }))
    }

    /// Identifies the executable within this process.
    #[inline]
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// The functions, in the order of their indices.
    #[inline]
    pub fn functions(&self) -> &[FunctionInfo] {
        &self.0.functions
    }

    /// The index of the function with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.functions()
            .iter()
            .position(|function| function.name == name)
    }

    /// For back ends: the code, or an error if another kind of device loaded it.
    #[inline]
    pub fn code<T: 'static>(&self) -> Result<&T> {
        self.0.code.downcast_ref().ok_or_else(|| {
            Error::invalid("an executable was used on a different kind of device from its own")
        })
    }
}

impl fmt::Debug for Executable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Executable(#{})", self.id())
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Texture {
                format,
                size: [x, y, z],
                levels,
            } => write!(f, "{x}x{y}x{z} {format}, {levels} levels"),
            Self::Sampler {
                filters,
                addresses,
                compare,
            } => {
                let words = filters.iter().chain(addresses).chain(compare);
                f.write_str(&Vec::from_iter(words.map(String::as_str)).join(" "))
            }
        }
    }
}
