//! A halmark device that runs WGSL and IREE's Vulkan executables through wgpu.
