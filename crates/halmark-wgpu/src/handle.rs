//! The textures and samplers that a kernel takes, as wgpu describes them.

use crate::gpu::Gpu;
use halmark_hal::{Error, ErrorKind, Resource, Result};
use halmark_shader::{Binding, Dimension, Role, Texels, Texture};
use wgpu::{
    BindingType, SamplerBindingType, StorageTextureAccess, TextureFormat, TextureSampleType,
};
use wgpu::{TextureFormatFeatureFlags, TextureUsages, TextureViewDimension};

const FORMATS: [TextureFormat; 44] = {
    use TextureFormat::*;
    [
        R8Unorm,
        R8Snorm,
        R8Uint,
        R8Sint,
        R16Unorm,
        R16Snorm,
        R16Uint,
        R16Sint,
        R16Float,
        R32Uint,
        R32Sint,
        R32Float,
        R64Uint,
        Rg8Unorm,
        Rg8Snorm,
        Rg8Uint,
        Rg8Sint,
        Rg16Unorm,
        Rg16Snorm,
        Rg16Uint,
        Rg16Sint,
        Rg16Float,
        Rg32Uint,
        Rg32Sint,
        Rg32Float,
        Rgba8Unorm,
        Rgba8UnormSrgb,
        Rgba8Snorm,
        Rgba8Uint,
        Rgba8Sint,
        Rgba16Unorm,
        Rgba16Snorm,
        Rgba16Uint,
        Rgba16Sint,
        Rgba16Float,
        Rgba32Uint,
        Rgba32Sint,
        Rgba32Float,
        Bgra8Unorm,
        Bgra8UnormSrgb,
        Rgb10a2Uint,
        Rgb10a2Unorm,
        Rg11b10Ufloat,
        Depth32Float,
    ]
};

/// A texture or a sampler that a kernel takes.
#[derive(Debug)]
pub(crate) struct Handle {
    pub(crate) group: u32,
    pub(crate) binding: u32,
    pub(crate) ty: BindingType,
    pub(crate) kind: Kind,
}

#[derive(Debug)]
pub(crate) enum Kind {
    Texture(View),
    Sampler(wgpu::Sampler),
}

/// Some mip levels of a texture, as a kernel sees them.
#[derive(Debug)]
pub(crate) struct View {
    /// A texture of just those levels.
    pub(crate) descriptor: wgpu::TextureDescriptor<'static>,
    dimension: TextureViewDimension,
    pub(crate) is_written: bool,
}

impl Handle {
    /// One for each of `bindings` that is no buffer, described by the next of `resources`.
    pub(crate) fn all(
        gpu: &Gpu,
        bindings: &[Binding],
        resources: &[Resource],
    ) -> Result<Vec<Self>> {
        let mut resources = resources.iter();
        let handles = bindings
            .iter()
            .filter(|it| matches!(it.role(), Role::Texture(_) | Role::Sampler(_)));
        let handle = |binding: &Binding| {
            let (ty, kind) = match (binding.role(), resources.next()) {
                (
                    Role::Texture(declared),
                    Some(Resource::Texture {
                        format,
                        size,
                        levels,
                    }),
                ) => texture(
                    gpu,
                    declared,
                    format,
                    *size,
                    *levels,
                    binding.is_read_write(),
                ),
                (
                    Role::Sampler(_),
                    Some(Resource::Sampler {
                        filters,
                        addresses,
                        compare,
                    }),
                ) => sampler(gpu, filters, addresses, compare.as_deref()),
                _ => Err(Error::new(
                    ErrorKind::Unsupported,
                    "the source's `resources` must describe it",
                )),
            }
            .map_err(|error| Error::new(error.kind(), format!("`{}`: {error}", binding.name())))?;
            Ok(Self {
                group: binding.group(),
                binding: binding.binding(),
                ty,
                kind,
            })
        };
        handles.map(handle).collect()
    }

    pub(crate) fn view(&self) -> Option<&View> {
        match &self.kind {
            Kind::Texture(view) => Some(view),
            Kind::Sampler(_) => None,
        }
    }
}

impl View {
    /// This view of `texture`, from the mip level `first` on.
    pub(crate) fn of(&self, texture: &wgpu::Texture, first: u32) -> wgpu::TextureView {
        texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(self.dimension),
            base_mip_level: first,
            mip_level_count: Some(self.descriptor.mip_level_count),
            ..Default::default()
        })
    }
}

/// The one of `all` that WebGPU calls `name`. wgpu's names differ only in case and hyphens.
fn named<T: Copy + std::fmt::Debug>(all: &[T], name: &str) -> Result<T> {
    let found = all
        .iter()
        .find(|it| format!("{it:?}").eq_ignore_ascii_case(&name.replace('-', "")));
    let unknown = || {
        Error::new(
            ErrorKind::Unsupported,
            format!("{} is unknown", halmark_text::quoted(name)),
        )
    };
    found.copied().ok_or_else(unknown)
}

fn texture(
    gpu: &Gpu,
    declared: &Texture,
    name: &str,
    size: [u32; 3],
    levels: u32,
    is_written: bool,
) -> Result<(BindingType, Kind)> {
    let format = named(&FORMATS, name)?;
    let features = gpu.format_features(format);
    let view_dimension = match declared.dimension {
        Dimension::Line => TextureViewDimension::D1,
        Dimension::Plane => TextureViewDimension::D2,
        Dimension::Layers => TextureViewDimension::D2Array,
        Dimension::Cube => TextureViewDimension::Cube,
        Dimension::Cubes => TextureViewDimension::CubeArray,
        Dimension::Volume => TextureViewDimension::D3,
    };
    let sampled = |sample_type| BindingType::Texture {
        sample_type,
        view_dimension,
        multisampled: false,
    };
    let ty = match &declared.texels {
        Texels::Float => sampled(TextureSampleType::Float {
            filterable: features
                .flags
                .contains(TextureFormatFeatureFlags::FILTERABLE)
                && format.has_color_aspect(),
        }),
        Texels::Signed => sampled(TextureSampleType::Sint),
        Texels::Unsigned => sampled(TextureSampleType::Uint),
        Texels::Depth => sampled(TextureSampleType::Depth),
        Texels::Stored(_, access, is_atomic) => BindingType::StorageTexture {
            access: match (access.reads(), access.writes()) {
                _ if *is_atomic => StorageTextureAccess::Atomic,
                (true, true) => StorageTextureAccess::ReadWrite,
                (true, false) => StorageTextureAccess::ReadOnly,
                _ => StorageTextureAccess::WriteOnly,
            },
            format,
            view_dimension,
        },
        _ => {
            return Err(Error::new(
                ErrorKind::Unsupported,
                "wgpu has no such texture",
            ));
        }
    };
    // Another kernel may bind the same texture in another way.
    let usage = match format.has_depth_aspect() {
        true => TextureUsages::RENDER_ATTACHMENT,
        false => {
            TextureUsages::STORAGE_BINDING
                | TextureUsages::STORAGE_ATOMIC
                | TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST
        }
    };
    let [width, height, depth_or_array_layers] = size;
    let limits = gpu.device.limits();
    let (side, layers) = match declared.dimension {
        Dimension::Line => (limits.max_texture_dimension_1d, 1),
        Dimension::Volume => (
            limits.max_texture_dimension_3d,
            limits.max_texture_dimension_3d,
        ),
        _ => (
            limits.max_texture_dimension_2d,
            limits.max_texture_array_layers,
        ),
    };
    if width.max(height) > side || depth_or_array_layers > layers {
        let message = format!(
            "a texture of {depth_or_array_layers} x {height} x {width} is past this GPU's limit of {layers} x {side} x {side}; make it smaller"
        );
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers,
        },
        mip_level_count: levels,
        sample_count: 1,
        dimension: view_dimension.compatible_texture_dimension(),
        format,
        usage: (usage | TextureUsages::TEXTURE_BINDING) & features.allowed_usages,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    Ok((
        ty,
        Kind::Texture(View {
            descriptor,
            dimension: view_dimension,
            is_written,
        }),
    ))
}

fn sampler(
    gpu: &Gpu,
    filters: &[String; 3],
    addresses: &[String; 3],
    compare: Option<&str>,
) -> Result<(BindingType, Kind)> {
    use wgpu::{AddressMode::*, CompareFunction::*, FilterMode, MipmapFilterMode};
    let filter = |name| named(&[FilterMode::Nearest, FilterMode::Linear], name);
    let address = |name| named(&[ClampToEdge, Repeat, MirrorRepeat], name);
    let comparisons = [
        Never,
        Less,
        Equal,
        LessEqual,
        Greater,
        NotEqual,
        GreaterEqual,
        Always,
    ];
    let descriptor = wgpu::SamplerDescriptor {
        address_mode_u: address(&addresses[0])?,
        address_mode_v: address(&addresses[1])?,
        address_mode_w: address(&addresses[2])?,
        mag_filter: filter(&filters[0])?,
        min_filter: filter(&filters[1])?,
        mipmap_filter: named(
            &[MipmapFilterMode::Nearest, MipmapFilterMode::Linear],
            &filters[2],
        )?,
        compare: compare.map(|it| named(&comparisons, it)).transpose()?,
        ..Default::default()
    };
    let ty = match compare {
        Some(_) => SamplerBindingType::Comparison,
        None if filters.iter().any(|it| it == "linear") => SamplerBindingType::Filtering,
        None => SamplerBindingType::NonFiltering,
    };
    let sampler = gpu.guard(ErrorKind::InvalidUse, || {
        gpu.device.create_sampler(&descriptor)
    })?;
    Ok((BindingType::Sampler(ty), Kind::Sampler(sampler)))
}
