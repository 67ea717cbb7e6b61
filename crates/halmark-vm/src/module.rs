//! A loaded module, and what it says about itself.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use crate::container::{self, Definition};
use crate::lower::{self, Code};
use crate::{Error, SharedBytes, Signature, decode, verify};

/// A `.vmfb` module that has been decoded and verified.
///
/// It holds no state, is cheap to clone, and can be shared between threads.
#[derive(Clone)]
pub struct Module(Arc<Loaded>);

struct Loaded {
    definition: Definition,
    code: Vec<Code>,
    /// The position of the first export of each name.
    export_positions: HashMap<String, usize>,
}

impl Module {
    /// Loads the contents of a `.vmfb` file. Its constants are neither copied nor read.
    ///
    /// # Errors
    ///
    /// If the file is empty, truncated, malformed, or of another format or bytecode version.
    pub fn new(bytes: SharedBytes) -> Result<Self, Error> {
        let definition = container::read(bytes)?;
        let mut code = Vec::with_capacity(definition.functions.len());
        for function in &definition.functions {
            let instructions = decode::function(&definition, function)?;
            verify::function(&definition, function, &instructions)?;
            code.push(lower::function(&definition, &instructions));
        }
        lower::number_sites(&definition, &mut code);
        let exports = definition.exports.iter().enumerate().rev();
        let export_positions = exports
            .map(|(position, export)| (export.name.clone(), position))
            .collect();
        Ok(Self(Arc::new(Loaded {
            definition,
            code,
            export_positions,
        })))
    }

    /// The name under which later modules import this one's exports.
    pub fn name(&self) -> &str {
        &self.0.definition.name
    }

    /// The version that the module gives itself, which is not that of its bytecode.
    pub fn version(&self) -> u32 {
        self.0.definition.version
    }

    /// The module's reflection attributes.
    pub fn attributes(&self) -> &Attributes {
        &self.0.definition.attributes
    }

    /// The modules that this one needs.
    pub fn dependencies(&self) -> &[Dependency] {
        &self.0.definition.dependencies
    }

    /// The functions that this module needs.
    pub fn imports(&self) -> &[Import] {
        &self.0.definition.imports
    }

    /// The functions that this module offers, `__init` and `__deinit` included.
    pub fn exports(&self) -> &[Export] {
        &self.0.definition.exports
    }

    /// The export called `name`, without the module's name in front.
    pub fn export(&self, name: &str) -> Option<&Export> {
        Some(&self.exports()[self.export_position(name)?])
    }

    pub(crate) fn export_position(&self, name: &str) -> Option<usize> {
        self.0.export_positions.get(name).copied()
    }

    #[inline]
    pub(crate) fn definition(&self) -> &Definition {
        &self.0.definition
    }

    #[inline]
    pub(crate) fn code(&self) -> &[Code] {
        &self.0.code
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

/// Reflection attributes: keys and values that a compiler attaches to a module or a function.
#[derive(Clone, Debug, Default)]
pub struct Attributes(pub(crate) Arc<[(String, String)]>);

impl Attributes {
    /// The value of `key`, such as `iree.abi.model`.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter()
            .find_map(|(name, value)| (name == key).then_some(value))
    }

    /// All keys and values, in the module's order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()))
    }
}

/// A module that another needs.
#[derive(Clone, Debug)]
pub struct Dependency {
    pub(crate) name: String,
    pub(crate) minimum_version: u32,
    pub(crate) optional: bool,
}

impl Dependency {
    /// The module's name, such as `hal`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The oldest version that will do.
    pub fn minimum_version(&self) -> u32 {
        self.minimum_version
    }

    /// Whether the module may be absent.
    pub fn is_optional(&self) -> bool {
        self.optional
    }
}

/// A function that a module needs.
#[derive(Clone, Debug)]
pub struct Import {
    pub(crate) name: String,
    pub(crate) signature: Signature,
    pub(crate) optional: bool,
}

impl Import {
    /// The full name, such as `hal.fence.await`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The signature that the module expects.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// Whether the function may be absent.
    pub fn is_optional(&self) -> bool {
        self.optional
    }
}

/// A function that a module offers.
#[derive(Clone, Debug)]
pub struct Export {
    pub(crate) name: String,
    pub(crate) signature: Arc<Signature>,
    pub(crate) attributes: Attributes,
    pub(crate) function: usize,
}

impl Export {
    /// The name, without the module's in front.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The argument and result types.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// The function's reflection attributes.
    pub fn attributes(&self) -> &Attributes {
        &self.attributes
    }
}
