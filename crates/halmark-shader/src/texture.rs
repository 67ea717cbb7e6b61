//! What a shader says of a texture, and the formats that textures have.

use halmark_tensor::{Access, ElementType, Structure};
use naga::{ImageClass, ImageDimension, ScalarKind, StorageAccess};

/// The formats whose channels share one word.
const PACKED: [&str; 3] = ["rgb10a2uint", "rgb10a2unorm", "rg11b10ufloat"];
const CHANNELS: [(&str, usize); 4] = [("rgba", 4), ("bgra", 4), ("rg", 2), ("r", 1)];
const DEPTH: &str = "depth32float";

/// A texture's format, and how a tensor holds its texels.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Format {
    /// WebGPU's name, such as `rgba8unorm`.
    pub name: String,
    /// The type of a channel.
    pub element_type: ElementType,
    /// How many of those a texel has.
    pub channels: usize,
    /// Whether the channels are integers that stand for fractions.
    pub is_normalized: bool,
}

/// A texture as a shader declares it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texture {
    /// Its geometry.
    pub dimension: Dimension,
    /// What the shader gets of it.
    pub texels: Texels,
}

/// The geometry of a [`Texture`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    /// One row.
    Line,
    /// Rows.
    Plane,
    /// Layers of rows.
    Layers,
    /// Six square layers.
    Cube,
    /// Several sixes of those.
    Cubes,
    /// Slices, whose number halves with each mip level.
    Volume,
}

/// What a shader gets of a [`Texture`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Texels {
    /// `f32`, from any format of floats or fractions.
    Float,
    /// `i32`.
    Signed,
    /// `u32`.
    Unsigned,
    /// Depths from 0 to 1.
    Depth,
    /// The texels of a storage texture, with the declared access, and whether that is `atomic`.
    Stored(Format, Access, bool),
}

impl Format {
    /// The format that WebGPU calls `name`, unless it is compressed or has a stencil.
    pub fn parse(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let (element_type, channels) = match &*name {
            DEPTH => (ElementType::F32, 1),
            packed if PACKED.contains(&packed) => (ElementType::UI32, 1),
            "rgba8unorm-srgb" | "bgra8unorm-srgb" => (ElementType::UI8, 4),
            _ => {
                let (rest, channels) = CHANNELS
                    .iter()
                    .find_map(|it| Some((name.strip_prefix(it.0)?, it.1)))?;
                let (bits, kind) = rest.split_at(rest.find(char::is_alphabetic)?);
                let prefix = match (kind, bits) {
                    ("unorm", "8") => "ui",
                    _ if name.starts_with('b') => return None,
                    ("unorm", "16") | ("uint", "8" | "16" | "32") => "ui",
                    ("uint", "64") if channels == 1 => "ui",
                    ("snorm", "8" | "16") | ("sint", "8" | "16" | "32") => "si",
                    ("float", "16" | "32") => "f",
                    _ => return None,
                };
                (format!("{prefix}{bits}").parse().ok()?, channels)
            }
        };
        let is_normalized = name.contains("norm") && !PACKED.contains(&&*name);
        Some(Self {
            name,
            element_type,
            channels,
            is_normalized,
        })
    }

    /// What a tensor must know to take floats and PNG files for such texels.
    pub fn structure(&self) -> Option<Structure> {
        match self.name.starts_with("bgra") {
            true => Some(Structure::blue_first()),
            false => self.is_normalized.then(Structure::normalized),
        }
    }
}

impl Texture {
    /// `None` if it has several samples for a texel, or comes from a video.
    pub(crate) fn new(
        dimension: ImageDimension,
        is_array: bool,
        class: ImageClass,
    ) -> Option<Self> {
        let dimension = match (dimension, is_array) {
            (ImageDimension::D1, _) => Dimension::Line,
            (ImageDimension::D2, false) => Dimension::Plane,
            (ImageDimension::D2, true) => Dimension::Layers,
            (ImageDimension::Cube, false) => Dimension::Cube,
            (ImageDimension::Cube, true) => Dimension::Cubes,
            (ImageDimension::D3, _) => Dimension::Volume,
        };
        let texels = match class {
            ImageClass::Sampled { kind, multi: false } => match kind {
                ScalarKind::Sint => Texels::Signed,
                ScalarKind::Uint => Texels::Unsigned,
                _ => Texels::Float,
            },
            ImageClass::Depth { multi: false } => Texels::Depth,
            ImageClass::Storage { format, access } => {
                let declared = match [StorageAccess::LOAD, StorageAccess::STORE]
                    .map(|it| access.contains(it))
                {
                    [true, false] => Access::Read,
                    [false, true] => Access::Write,
                    _ => Access::ReadWrite,
                };
                Texels::Stored(
                    Format::parse(&format!("{format:?}"))?,
                    declared,
                    access.contains(StorageAccess::ATOMIC),
                )
            }
            _ => return None,
        };
        Some(Self { dimension, texels })
    }

    /// The format that is nearest to a tensor of these elements and channels.
    pub fn format_for(&self, element_type: ElementType, channels: usize) -> Format {
        let bits = element_type.bit_count().clamp(8, 32).next_power_of_two();
        let layout = ["r", "rg"].get(channels.max(1) - 1).unwrap_or(&"rgba");
        let name = match &self.texels {
            Texels::Stored(format, ..) => return format.clone(),
            Texels::Depth => DEPTH.into(),
            Texels::Signed => format!("{layout}{bits}sint"),
            Texels::Unsigned => format!("{layout}{bits}uint"),
            Texels::Float => match element_type {
                ElementType::F16 => format!("{layout}16float"),
                ElementType::SI8 | ElementType::SI16 => format!("{layout}{bits}snorm"),
                _ if element_type.is_integer() && bits < 32 => format!("{layout}{bits}unorm"),
                _ => format!("{layout}32float"),
            },
        };
        Format::parse(&name).expect("those formats exist")
    }

    /// Whether a texture of `format` can be bound to it.
    pub fn takes(&self, format: &Format) -> bool {
        let name = &format.name;
        match &self.texels {
            Texels::Stored(own, ..) => own == format,
            Texels::Depth => name == DEPTH,
            Texels::Signed => name.ends_with("sint"),
            Texels::Unsigned => name.ends_with("uint"),
            Texels::Float => !name.ends_with("int"),
        }
    }

    /// The width, the height and the layers of a tensor of `shape`, or what the shape must be.
    pub fn extent(&self, shape: &[usize]) -> Result<[usize; 3], &'static str> {
        let extent = match *shape {
            [height, width, _] => [width, height, 1],
            [layers, height, width, _] => [width, height, layers],
            _ => [0; 3],
        };
        let [width, height, layers] = extent;
        let (fits, need) = match self.dimension {
            Dimension::Line => ([height, layers] == [1; 2], "1 x width x channels"),
            Dimension::Plane => (layers == 1, "height x width x channels"),
            Dimension::Layers => (true, "layers x height x width x channels"),
            Dimension::Cube => (layers == 6 && width == height, "6 x side x side x channels"),
            Dimension::Cubes => (
                layers % 6 == 0 && width == height,
                "a multiple of 6 x side x side x channels",
            ),
            Dimension::Volume => (true, "depth x height x width x channels"),
        };
        (fits && !extent.contains(&0)).then_some(extent).ok_or(need)
    }
}
