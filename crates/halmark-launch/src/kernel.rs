//! The kernels of a graph.

use halmark_hal::{ExecutableSource, Resource, SourceLocation};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// Names a kernel of the [`GraphBuilder`](crate::GraphBuilder) that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KernelId(pub(crate) usize);

impl KernelId {
    /// The position in [`Graph::kernels`](crate::Graph::kernels).
    pub fn index(self) -> usize {
        self.0
    }
}

/// Code that a device can load, and the name of its dispatch row. Kernels may share a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    name: String,
    format: String,
    data: Arc<[u8]>,
    entry_point: Option<String>,
    overrides: Vec<(String, f64)>,
    location: Option<SourceLocation>,
    resources: Vec<Resource>,
}

impl Kernel {
    /// A kernel whose `data` is in `format`, one of a device's executable formats.
    pub fn new(
        name: impl Into<String>,
        format: impl Into<String>,
        data: impl Into<Arc<[u8]>>,
    ) -> Self {
        Self {
            name: name.into(),
            format: format.into(),
            data: data.into(),
            entry_point: None,
            overrides: Vec::new(),
            location: None,
            resources: Vec::new(),
        }
    }

    /// Picks the function, of code that has several.
    #[must_use]
    pub fn with_entry_point(mut self, entry_point: impl Into<String>) -> Self {
        self.entry_point = Some(entry_point.into());
        self
    }

    /// Sets the values that the code reads by name.
    #[must_use]
    pub fn with_overrides(self, overrides: Vec<(String, f64)>) -> Self {
        Self { overrides, ..self }
    }

    /// Says where the entry point was written, for its dispatch row.
    #[must_use]
    pub fn with_location(self, location: Option<SourceLocation>) -> Self {
        Self { location, ..self }
    }

    /// Describes the textures and samplers that the code uses, in its order.
    #[must_use]
    pub fn with_resources(self, resources: Vec<Resource>) -> Self {
        Self { resources, ..self }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The code, entry point and overrides, as a device is given them.
    pub fn source(&self) -> ExecutableSource<'_> {
        let mut source = ExecutableSource::new(&self.format, &self.data);
        source.entry_point = self.entry_point.as_deref();
        source.overrides = &self.overrides;
        source.function_name = Some(&self.name);
        source.resources = &self.resources;
        source.location = self.location.as_ref();
        source
    }

    /// The same for equal kernels, and found without reading their code.
    pub(crate) fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (&self.name, &self.entry_point, self.data.len()).hash(&mut hasher);
        for (_, value) in &self.overrides {
            value.to_bits().hash(&mut hasher);
        }
        hasher.finish()
    }
}
