//! Floats narrower than `f32`, all described by one set of parameters.

use crate::ElementType;

#[derive(Debug, Clone, Copy)]
pub(crate) struct SmallFloat {
    exponent_bits: u32,
    mantissa_bits: u32,
    bias: i32,
    specials: Specials,
}

/// Which bit patterns are not finite numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Specials {
    /// The top exponent holds the infinities and NaNs.
    Ieee,
    /// All ones, of either sign, is NaN.
    TopIsNan,
    /// The pattern of negative zero is NaN.
    NegativeZeroIsNan,
    /// All ones is NaN, and there is no sign, zero or subnormal.
    PowerOfTwo,
}

impl SmallFloat {
    pub(crate) fn of(element_type: ElementType) -> Option<Self> {
        let (exponent_bits, mantissa_bits, bias, specials) = match element_type {
            ElementType::F16 => (5, 10, 15, Specials::Ieee),
            ElementType::BF16 => (8, 7, 127, Specials::Ieee),
            ElementType::F8E5M2 => (5, 2, 15, Specials::Ieee),
            ElementType::F8E4M3FN => (4, 3, 7, Specials::TopIsNan),
            ElementType::F8E5M2FNUZ => (5, 2, 16, Specials::NegativeZeroIsNan),
            ElementType::F8E4M3FNUZ => (4, 3, 8, Specials::NegativeZeroIsNan),
            ElementType::F8E8M0FNU => (8, 0, 127, Specials::PowerOfTwo),
            _ => return None,
        };
        Some(Self {
            exponent_bits,
            mantissa_bits,
            bias,
            specials,
        })
    }

    fn sign_bit(self) -> u64 {
        1 << (self.exponent_bits + self.mantissa_bits)
    }

    /// The pattern of the largest finite number.
    pub(crate) fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.sign_bit() - (1 << self.mantissa_bits) - 1,
            Specials::TopIsNan | Specials::PowerOfTwo => self.sign_bit() - 2,
            Specials::NegativeZeroIsNan => self.sign_bit() - 1,
        }
    }

    pub(crate) fn decode(self, bits: u64) -> f64 {
        if self.specials == Specials::NegativeZeroIsNan && bits == self.sign_bit() {
            return f64::NAN;
        }
        let magnitude = bits & (self.sign_bit() - 1);
        let exponent = (magnitude >> self.mantissa_bits) as i32;
        let one = 1 << self.mantissa_bits;
        let fraction = magnitude & (one - 1);
        let unit = |exponent: i32| power_of_two(exponent - self.bias - self.mantissa_bits as i32);
        let value = if magnitude > self.largest() {
            let infinite = self.specials == Specials::Ieee && fraction == 0;
            if infinite { f64::INFINITY } else { f64::NAN }
        } else if exponent == 0 && self.specials != Specials::PowerOfTwo {
            fraction as f64 * unit(1)
        } else {
            (one + fraction) as f64 * unit(exponent)
        };
        if bits & self.sign_bit() == 0 {
            value
        } else {
            -value
        }
    }

    /// The nearest pattern, ties to even, or `None` if `value` is beyond the type's range.
    pub(crate) fn encode(self, value: f64) -> Option<u64> {
        let sign = if value.is_sign_negative() {
            self.sign_bit()
        } else {
            0
        };
        let beyond = self.largest() + 1;
        if value.is_nan() {
            return Some(match self.specials {
                Specials::Ieee => sign | beyond | 1 << (self.mantissa_bits - 1),
                Specials::TopIsNan => sign | beyond,
                Specials::NegativeZeroIsNan | Specials::PowerOfTwo => beyond,
            });
        }
        if value.is_infinite() {
            return (self.specials == Specials::Ieee).then_some(sign | beyond);
        }
        let lowest_exponent = i32::from(self.specials != Specials::PowerOfTwo);
        let unbiased = (value.abs().to_bits() >> 52) as i32 - 1023;
        let exponent = (unbiased + self.bias).max(lowest_exponent);
        let unit = power_of_two(exponent - self.bias - self.mantissa_bits as i32);
        let units = (value.abs() / unit).round_ties_even() as u64;
        // The leading one is part of `units`, so a rounding carry moves into the exponent.
        let magnitude = (((exponent as u64) << self.mantissa_bits) + units)
            .checked_sub(1 << self.mantissa_bits)?;
        match self.specials {
            _ if magnitude >= beyond => None,
            Specials::PowerOfTwo if sign != 0 => None,
            Specials::NegativeZeroIsNan if magnitude == 0 => Some(0),
            _ => Some(sign | magnitude),
        }
    }
}

/// Exact on every platform, which `powi` does not promise. `exponent` is in -1022..=1023.
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
