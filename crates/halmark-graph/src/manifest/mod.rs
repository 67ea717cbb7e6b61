//! Manifests and bare shaders.
