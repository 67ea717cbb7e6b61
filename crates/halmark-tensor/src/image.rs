//! Tensors as images, whose last dimension is the channels, and as PNG files.

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;

use png::{BitDepth, ColorType, Decoder, Encoder, Transformations};

use crate::error::failure;
use crate::{ElementType, Error, Structure, Tensor};

/// By their number of channels.
const COLOR_TYPES: [ColorType; 4] = [
    ColorType::Grayscale,
    ColorType::GrayscaleAlpha,
    ColorType::Rgb,
    ColorType::Rgba,
];
/// No GPU has a longer side.
const MAX_SIDE: u32 = 1 << 15;
const MAX_DEFLATE_RATIO: u64 = 1032;

/// Whether a file's name says that it is a PNG.
pub fn is_png(path: impl AsRef<Path>) -> bool {
    (path.as_ref().extension()).is_some_and(|it| it.eq_ignore_ascii_case("png"))
}

/// Reads any PNG as height × width × 4 channels of `ui8` or `ui16`, as a browser would load it.
pub(crate) fn read_png(path: &str) -> Result<Tensor, Error> {
    let damaged = |error| {
        failure!(
            Malformed,
            "this is no readable PNG ({error}); save it again"
        )
    };
    let file = File::open(path).map_err(Error::from_io)?;
    let length = file
        .metadata()
        .ok()
        .filter(|it| it.is_file())
        .map(|it| it.len());
    let mut decoder = Decoder::new(BufReader::new(file));
    decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let ((color, depth), (width, height)) = (reader.output_color_type(), reader.info().size());
    if width.max(height) > MAX_SIDE {
        return Err(failure!(
            LimitExceeded,
            "{width} x {height} pixels are past the limit of {MAX_SIDE} a side"
        ));
    }
    if length.is_some_and(|it| reader.info().raw_bytes() as u64 / MAX_DEFLATE_RATIO > it) {
        return Err(failure!(
            Malformed,
            "the PNG is too short for its {width} x {height} pixels; save it again"
        ));
    }
    let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
    reader.next_frame(&mut bytes).map_err(damaged)?;
    let is_wide = depth == BitDepth::Sixteen;
    let sample = 1 + usize::from(is_wide);
    bytes.chunks_exact_mut(sample).for_each(<[u8]>::reverse);
    if color == ColorType::GrayscaleAlpha {
        let pixels = bytes
            .chunks(2 * sample)
            .map(|it| [&it[..sample], &it[..sample], it].concat());
        bytes = pixels.flatten().collect();
    }
    let element_type = if is_wide {
        ElementType::UI16
    } else {
        ElementType::UI8
    };
    Tensor::new(
        element_type,
        vec![height as usize, width as usize, 4],
        bytes,
    )
}

/// The integer that stands for 1 in a normalized channel.
pub(crate) fn full_scale(element_type: ElementType) -> f64 {
    let bits = element_type.bit_count() as i32;
    match element_type.is_integer() {
        true if element_type.is_unsigned() || element_type.is_signless() => 2_f64.powi(bits) - 1.0,
        true => 2_f64.powi(bits - 1) - 1.0,
        false => 1.0,
    }
}

impl Tensor {
    /// The image with other elements and `channels`. Surplus channels are dropped; missing ones
    /// are 0, and a missing alpha is 1. If `is_normalized`, an integer's whole range stands for
    /// 0 to 1, and a float outside that is clamped.
    ///
    /// # Errors
    /// If a value does not fit.
    pub fn to_texels(
        &self,
        element_type: ElementType,
        channels: usize,
        is_normalized: bool,
    ) -> Result<Self, Error> {
        let (own_channels, outer) = self.shape().split_last().unwrap_or((&1, &[]));
        let source = match self.element_type().is_signless()
            && element_type.is_compatible_with(self.element_type())
        {
            true => self.clone().relabelled(element_type),
            false => self.clone(),
        };
        if (source.element_type(), *own_channels) == (element_type, channels) {
            return Ok(source);
        }
        let [from, to] = [source.element_type(), element_type]
            .map(|it| if is_normalized { full_scale(it) } else { 1.0 });
        let value = |index: usize| match (index / channels, index % channels) {
            (texel, channel) if channel < *own_channels => {
                let value = source
                    .get_f64(texel * own_channels + channel)
                    .unwrap_or(f64::NAN)
                    / from;
                let least = if element_type.is_unsigned() {
                    0.0
                } else {
                    -1.0
                };
                match is_normalized && element_type.is_integer() {
                    true if value.is_nan() => 0.0,
                    true => (value.clamp(least, 1.0) * to).round(),
                    false => value,
                }
            }
            (_, 3) => to,
            _ => 0.0,
        };
        let values = Vec::from_iter((0..outer.iter().product::<usize>() * channels).map(value));
        Self::from_slice([outer, &[channels]].concat(), &values)?.convert(element_type)
    }

    /// Swaps the red and blue bytes of each texel if `structure` is [`Structure::blue_first`], since
    /// a PNG has red first.
    #[must_use]
    pub fn reordered_for(mut self, structure: Option<&Structure>) -> Self {
        if structure == Some(&Structure::blue_first()) {
            self.bytes_mut()
                .chunks_exact_mut(4)
                .for_each(|it| it.swap(0, 2));
        }
        self
    }

    /// Writes an image of height × width, or of those and up to four channels. Floats are taken
    /// from 0 to 1, and get 8 bits.
    ///
    /// # Errors
    /// If `writer` fails, or the tensor is no such image.
    pub fn write_png(&self, writer: &mut dyn Write) -> Result<(), Error> {
        let own = self.element_type();
        let (height, width, channels) = match *self.shape() {
            [height, width] => (height, width, 1),
            [height, width, channels @ 1..=4] | [1, height, width, channels @ 1..=4] => {
                (height, width, channels)
            }
            _ => (0, 0, 0),
        };
        let is_side = |it| (1..=MAX_SIDE as usize).contains(&it);
        let depths = [
            (ElementType::UI8, BitDepth::Eight),
            (ElementType::UI16, BitDepth::Sixteen),
        ];
        let depth = depths
            .into_iter()
            .find(|it| own.is_float() || it.0.is_compatible_with(own));
        let Some((element_type, depth)) = depth.filter(|_| is_side(height) && is_side(width))
        else {
            return Err(failure!(
                Unsupported,
                "a PNG holds height x width x 1 to 4 channels of ui8, ui16 or floats, but this is {}; write a .npy file",
                self.tensor_type()
            ));
        };
        let image = Self::new(own, vec![height, width, channels], self.bytes().into())?
            .reordered_for(self.structure.as_ref());
        // A second channel is green, where a PNG would take it for alpha.
        let channels = if channels == 2 { 3 } else { channels };
        let mut bytes = image
            .to_texels(element_type, channels, own.is_float())?
            .into_bytes();
        bytes
            .chunks_exact_mut(element_type.bit_count() / 8)
            .for_each(<[u8]>::reverse);
        let mut encoder = Encoder::new(writer, width as u32, height as u32);
        encoder.set_color(COLOR_TYPES[channels - 1]);
        encoder.set_depth(depth);
        let written = encoder
            .write_header()
            .and_then(|mut it| it.write_image_data(&bytes).and_then(|()| it.finish()));
        written.map_err(|error| Error::from_io(error.into()))
    }
}
