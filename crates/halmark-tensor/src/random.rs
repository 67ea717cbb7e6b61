//! Seeded random tensors. A seed gives the same values in every release and on every platform.

use halmark_stats::Random;
use halmark_text::quoted;

use crate::access::part_count;
use crate::error::failure;
use crate::number::{Codec, Number};
use crate::text::literal;
use crate::{ElementType, Error, Structure, Tensor};

/// Rounding can push a sample out of its range. This many in a row means the range is empty.
const MAX_REDRAWS: usize = 1000;

pub(crate) struct Generator(Random);

impl Generator {
    /// Each `position` has its own stream, so one input does not depend on another's size.
    pub(crate) fn new(seed: u64, position: usize) -> Self {
        let mixed = Random::new(seed).bits() ^ position as u64;
        Self(Random::new(Random::new(mixed).bits()))
    }

    /// As [`Self::tensor`], but each field of `structure` is drawn as its own type.
    pub(crate) fn structured(
        mut self,
        element_type: ElementType,
        shape: Vec<usize>,
        range: &str,
        structure: Option<&Structure>,
    ) -> Result<Tensor, Error> {
        let is_normalized = structure.is_some_and(Structure::is_normalized);
        if is_normalized && element_type.is_integer() && range.trim().is_empty() {
            let range = format!("(0,{})", crate::image::full_scale(element_type) + 1.0);
            return self.tensor(element_type, shape, &range);
        }
        let is_raw = element_type == ElementType::BYTES;
        let Some(structure) = structure.filter(|it| is_raw || it.has_records()) else {
            return self.tensor(element_type, shape, range);
        };
        let mut tensor = match is_raw {
            true => Tensor::zeros(element_type, shape)?,
            false => self.tensor(element_type, shape, range)?,
        };
        for field in structure.fields(element_type) {
            if !field.element_type.is_compatible_with(element_type) {
                let count = field.offsets(tensor.bytes().len()).len();
                let values = self.tensor(field.element_type, vec![count], range);
                let within =
                    |error: Error| error.within(format_args!("field {}", quoted(&field.name)));
                field.scatter(&values.map_err(within)?, &mut tensor)?;
            }
        }
        Ok(tensor)
    }

    /// Fills a tensor from `range`, the text after `random`: nothing, or `(low, high)`.
    fn tensor(
        &mut self,
        element_type: ElementType,
        shape: Vec<usize>,
        range: &str,
    ) -> Result<Tensor, Error> {
        let codec = Codec::of(element_type.part_type()).ok_or_else(|| {
            failure!(
                Unsupported,
                "{element_type} has no numbers to draw; use a numeric type"
            )
        })?;
        let range = Range::parse(codec, range)?;
        let mut tensor = Tensor::zeros(element_type, shape)?;
        for index in 0..tensor.element_count() * part_count(element_type) {
            let bits = (0..MAX_REDRAWS).find_map(|_| range.draw(codec, self.0.bits()));
            let bits = bits.ok_or_else(|| {
                failure!(
                    OutOfRange,
                    "the range is too narrow for {element_type}; widen it"
                )
            })?;
            codec.set_bits(tensor.bytes_mut(), index, bits);
        }
        Ok(tensor)
    }
}

/// `high` is never drawn.
#[derive(Clone, Copy)]
enum Range {
    Integers { low: i128, high: i128 },
    Floats { low: f64, high: f64 },
}

impl Range {
    fn parse(codec: Codec, text: &str) -> Result<Self, Error> {
        let is_integer = codec.element_type().is_integer();
        let (low, high) = match text.trim() {
            // 0 and 1 are safe as indices, masks and token types.
            "" => ("0", if is_integer { "2" } else { "1" }),
            text => (text.strip_prefix('('))
                .and_then(|text| text.strip_suffix(')')?.split_once(','))
                .ok_or_else(|| {
                    failure!(
                        Syntax,
                        "{} is not a range; write random(0,100)",
                        quoted(text)
                    )
                })?,
        };
        let (low, high) = (low.trim(), high.trim());
        let (range, is_empty, ends) = if is_integer {
            let (low, high) = (
                literal::integer(codec, low)?,
                literal::integer(codec, high)?,
            );
            let ends = [low, high.saturating_sub(1)].map(Number::Integer);
            (Self::Integers { low, high }, low >= high, ends)
        } else {
            let (low, high) = (literal::float(codec, low)?, literal::float(codec, high)?);
            let is_empty = !(low.is_finite() && high.is_finite() && low < high);
            (
                Self::Floats { low, high },
                is_empty,
                [low, high].map(Number::Float),
            )
        };
        if is_empty {
            return Err(failure!(
                OutOfRange,
                "random(low,high) needs finite bounds with low below high, which is never drawn"
            ));
        }
        // Zero is a fair bound even for the one float type that cannot hold it.
        match ends
            .iter()
            .find(|end| end.to_f64() != 0.0 && codec.encode(**end).is_none())
        {
            Some(end) => Err(codec.does_not_fit(end)),
            None => Ok(range),
        }
    }

    fn draw(self, codec: Codec, random: u64) -> Option<u64> {
        match self {
            Self::Integers { low, high } => {
                // A signless type accepts both signed and unsigned bounds, so the range can hold
                // more numbers than the type has bit patterns.
                let span = ((high - low) as u128).min(1 << 64);
                codec.encode(Number::Integer(
                    low + ((u128::from(random) * span) >> 64) as i128,
                ))
            }
            Self::Floats { low, high } => {
                let share = (random >> 11) as f64 / (1u64 << 53) as f64;
                let bits = codec.encode(Number::Float(low * (1.0 - share) + high * share))?;
                (low..high)
                    .contains(&codec.decode(bits).to_f64())
                    .then_some(bits)
            }
        }
    }
}
