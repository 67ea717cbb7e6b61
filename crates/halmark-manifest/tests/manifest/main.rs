//! Manifests and bare shaders, from files to graphs. Nothing here needs a device.

mod bare;
mod characters;
mod diagnostics;
mod expressions;
mod limits;
mod loading;
mod properties;
mod support;
mod uniforms;
