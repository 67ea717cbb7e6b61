//! Opens halmark's devices by name and loads modules onto them.
