//! One number as text. The whole token must be the number.

use halmark_text::quoted;

use crate::error::failure;
use crate::number::{Codec, Number};
use crate::small_float::power_of_two;
use crate::{ElementType, Error};

/// The bits of `token` as an element of the codec's type.
pub(crate) fn bits(codec: Codec, token: &str) -> Result<u64, Error> {
    let number = if codec.element_type().is_integer() {
        Number::Integer(integer(codec, token)?)
    } else if codec.element_type() == ElementType::F32
        && let Ok(single) = token.parse::<f32>()
        && single.is_finite()
    {
        // Going through f64 would round twice.
        Number::Float(single.into())
    } else {
        Number::Float(float(codec, token)?)
    };
    codec
        .encode(number)
        .ok_or_else(|| codec.does_not_fit(quoted(token)))
}

/// Reads decimal, `0x` hexadecimal, `true` or `false`. A leading zero does not mean octal.
pub(crate) fn integer(codec: Codec, token: &str) -> Result<i128, Error> {
    if let Some(truth) = ["false", "true"]
        .iter()
        .position(|name| token.eq_ignore_ascii_case(name))
    {
        return Ok(truth as i128);
    }
    let (negative, magnitude) = split_sign(token);
    let (digits, radix) = match (hex_digits(magnitude), magnitude.split_once('.')) {
        (Some(digits), _) => (digits, 16),
        (None, Some((whole, fraction))) if fraction.bytes().all(|digit| digit == b'0') => {
            (whole, 10)
        }
        (None, _) => (magnitude, 10),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err(failure!(
            Syntax,
            "{} is not an integer, as {} needs; write digits, 0x and hex digits, true or false",
            quoted(token),
            codec.element_type()
        ));
    }
    let value =
        i128::from_str_radix(digits, radix).map_err(|_| codec.does_not_fit(quoted(token)))?;
    Ok(if negative { -value } else { value })
}

/// Reads a float as C or Python writes it.
pub(crate) fn float(codec: Codec, token: &str) -> Result<f64, Error> {
    let value = float_syntax(token).ok_or_else(|| {
        failure!(
            Syntax,
            "{} is not a number; write one as in 1.5, -2e-3, inf or nan",
            quoted(token)
        )
    })?;
    if value.is_infinite() && token.contains(|c: char| c.is_ascii_digit()) {
        return Err(codec.does_not_fit(quoted(token)));
    }
    Ok(value)
}

/// Whether `token` is a number of some type.
pub(crate) fn is_number(token: &str) -> bool {
    float_syntax(token).is_some()
        || token.eq_ignore_ascii_case("true")
        || token.eq_ignore_ascii_case("false")
}

fn float_syntax(token: &str) -> Option<f64> {
    let (negative, magnitude) = split_sign(token);
    if let Some(digits) = hex_digits(magnitude) {
        return hex_float(digits).map(|value| if negative { -value } else { value });
    }
    let without_suffix = (token.strip_suffix(['f', 'F']))
        .filter(|rest| rest.ends_with(|c: char| c.is_ascii_digit() || c == '.'));
    without_suffix.unwrap_or(token).parse().ok()
}

/// Reads the `1.8p1` of `0x1.8p1`.
fn hex_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let digits = format!("{whole}{fraction}");
    if !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let mantissa = u128::from_str_radix(&digits, 16).ok()? as f64;
    let exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    // Two steps reach the subnormals; beyond the clamp every result is zero or infinite.
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(mantissa * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2))
}

/// Splits Python's `1+2j` into its real and imaginary parts.
pub(crate) fn complex_parts(token: &str) -> [&str; 2] {
    let Some(sum) = token.strip_suffix(['j', 'J']) else {
        return [token, "0"];
    };
    let between = (sum.rmatch_indices(['+', '-']))
        .find(|&(at, _)| at > 0 && !sum[..at].ends_with(['e', 'E']));
    between.map_or(["0", sum], |(at, _)| [&sum[..at], &sum[at..]])
}

/// The bytes of `token`, if it is exactly `length` pairs of hex digits.
pub(crate) fn hex_bytes(token: &str, length: usize) -> Option<Vec<u8>> {
    if token.len() != 2 * length {
        return None;
    }
    let digit = |byte: u8| char::from(byte).to_digit(16);
    (token.as_bytes().chunks_exact(2))
        .map(|pair| Some((digit(pair[0])? << 4 | digit(pair[1])?) as u8))
        .collect()
}

fn split_sign(token: &str) -> (bool, &str) {
    (
        token.starts_with('-'),
        token.strip_prefix(['-', '+']).unwrap_or(token),
    )
}

fn hex_digits(magnitude: &str) -> Option<&str> {
    magnitude
        .strip_prefix("0x")
        .or_else(|| magnitude.strip_prefix("0X"))
}
