//! Libraries that give kernels the functions that they import.

#![allow(unsafe_code)]

use crate::abi::Environment;
use crate::loader;
use halmark_hal::{Error, ErrorKind, Payload, Result};
use halmark_text::{inert, quoted};
use std::ffi::{CString, c_char, c_void};
use std::mem::transmute;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, ptr};

const QUERY_SYMBOL: &str = "iree_hal_executable_plugin_query";
const VERSION: u32 = 1;
/// A status is zero, or has a code in these bits.
const STATUS_CODE: usize = 0x1f;
const NOT_FOUND: usize = 5;
const EXHAUSTED: usize = 8;

/// What a plugin's query gives.
#[repr(C)]
struct Table {
    version: &'static u32,
    load: extern "C" fn(&Allocator, usize, *const c_void, &mut usize) -> usize,
    unload: extern "C" fn(usize),
    resolve: extern "C" fn(usize, &Wanted, &mut u32) -> usize,
}

#[repr(C)]
struct Allocator(
    usize,
    unsafe extern "C" fn(usize, u32, *const usize, &mut *mut c_void) -> usize,
);

#[repr(C)]
struct Wanted {
    count: usize,
    names: *const *const c_char,
    functions: *mut usize,
    contexts: *mut usize,
}

/// A plugin for IREE's CPU executables. Clones share it.
#[derive(Clone)]
pub struct Plugin(Arc<Loaded>);

struct Loaded {
    /// It is in the code, which outlives it.
    table: &'static Table,
    state: usize,
    _code: Payload,
}

impl Plugin {
    /// Loads a system library, or an embedded ELF file that ends in `.sos` or is given as
    /// `embedded:FILE`.
    ///
    /// # Safety
    ///
    /// The file must be trusted as a linked library is.
    pub unsafe fn load(file: &str) -> Result<Self> {
        let refuse = |cause: String| {
            Error::new(
                ErrorKind::InvalidExecutable,
                format!("cannot load the plugin {}: {cause}", inert(file)),
            )
        };
        let path = file.strip_prefix("embedded:").unwrap_or(file);
        let is_embedded = path != file || path.ends_with(".sos");
        // The system looks for a bare name everywhere but here.
        let here = Path::new(".").join(path);
        let path = if here.exists() {
            &here
        } else {
            Path::new(path)
        };
        // SAFETY: The caller trusts the plugin to be what its interface says.
        let (code, table) = unsafe {
            let (code, query) = loader::open(path, is_embedded, QUERY_SYMBOL).map_err(refuse)?;
            (
                code,
                transmute::<usize, extern "C" fn(u32, usize) -> Option<&'static Table>>(query)(
                    VERSION, 0,
                ),
            )
        };
        let table = table.filter(|it| *it.version == VERSION).ok_or_else(|| {
            refuse(format!(
                "it lacks version {VERSION} of the plugin interface"
            ))
        })?;
        static ALLOCATOR: Allocator = Allocator(0, allocate);
        let mut state = 0;
        match (table.load)(&ALLOCATOR, 0, ptr::null(), &mut state) & STATUS_CODE {
            0 => Ok(Self(Arc::new(Loaded {
                table,
                state,
                _code: code,
            }))),
            status => Err(refuse(format!("it failed with status {status}"))),
        }
    }
}

impl fmt::Debug for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plugin").finish_non_exhaustive()
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        (self.table.unload)(self.state);
    }
}

/// C's four functions, by the number of `command`.
unsafe extern "C" fn allocate(
    _: usize,
    command: u32,
    length: *const usize,
    pointer: &mut *mut c_void,
) -> usize {
    unsafe extern "C" {
        fn calloc(count: usize, size: usize) -> *mut c_void;
        fn realloc(pointer: *mut c_void, size: usize) -> *mut c_void;
        fn free(pointer: *mut c_void);
    }
    // SAFETY: The plugin gives a length with all but a free, and only pointers that came from here.
    let found = unsafe {
        match command {
            0 | 1 => calloc(1, *length),
            2 => realloc(*pointer, *length),
            _ => {
                free(std::mem::take(pointer));
                return 0;
            }
        }
    };
    if found.is_null() {
        return EXHAUSTED;
    }
    *pointer = found;
    0
}

/// The functions that one executable imports.
#[derive(Default)]
pub(crate) struct Imports {
    functions: Vec<usize>,
    contexts: Vec<usize>,
    _plugins: Vec<Plugin>,
}

impl Imports {
    /// The last plugin that has a name provides it. A name that starts with `?` may be missing.
    pub(crate) fn resolve(names: &[String], plugins: &[Plugin]) -> Result<Self> {
        let [mut functions, mut contexts] = [(); 2].map(|()| vec![0; names.len()]);
        for ((name, function), context) in names.iter().zip(&mut functions).zip(&mut contexts) {
            let refuse = |cause: &str| {
                Error::new(
                    ErrorKind::Unsupported,
                    format!("the CPU executable imports {}, {cause}", quoted(name)),
                )
            };
            let text = CString::new(name.as_str()).unwrap_or_default();
            for Plugin(plugin) in plugins.iter().rev() {
                let wanted = Wanted {
                    count: 1,
                    names: &text.as_ptr(),
                    functions: function,
                    contexts: context,
                };
                match (plugin.table.resolve)(plugin.state, &wanted, &mut 0) & STATUS_CODE {
                    0 | NOT_FOUND if *function == 0 => {}
                    0 | NOT_FOUND => break,
                    status => {
                        return Err(refuse(&format!(
                            "for which a plugin failed with status {status}"
                        )));
                    }
                }
            }
            if *function == 0 && !name.starts_with('?') {
                return Err(refuse(
                    "which no plugin has; name one with --executable_plugin",
                ));
            }
        }
        Ok(Self {
            functions,
            contexts,
            _plugins: plugins.into(),
        })
    }

    pub(crate) fn enter(&self, environment: &mut Environment) {
        type Import = extern "C" fn(usize, usize, usize) -> i32;
        /// It runs in the kernels' floating-point mode, and so must do no arithmetic.
        extern "C" fn forward(
            function: Import,
            arguments: usize,
            context: usize,
            reserved: usize,
        ) -> i32 {
            function(arguments, context, reserved)
        }
        environment.import_thunk = (forward as *const ()).expose_provenance();
        environment.import_functions = self.functions.as_ptr().expose_provenance();
        environment.import_contexts = self.contexts.as_ptr().expose_provenance();
    }
}
