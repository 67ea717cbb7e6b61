//! Turns the texts of `--input` or `--expected_output` flags into values.

mod files;
mod fit;

use std::str::FromStr;

use self::files::{Files, Source};
use halmark_text::quoted;

use crate::error::failure;
use crate::image::{is_png, read_png};
use crate::random::Generator;
use crate::text::{elements, literal};
use crate::{ElementType, Error, ErrorKind, ScalarType, Tensor, TensorType, Value, ValueHint};

/// Reads values in the forms that a command line takes.
///
/// | Text | Value |
/// |---|---|
/// | `2x2xf32=1 2 3 4`, `2x2xf32=1`, `2x2xf32` | All elements, one for all, or zeros |
/// | `7`, `1.5`, `i32=7` | A primitive or a tensor, as the [`ValueHint`] says |
/// | `4xf32=random`, `4xi32=random(0,100)` | Seeded random elements |
/// | `@a.npy`, `+a.npy`, `*a.npy` | A file's first array, its next, or all that are left |
/// | `@a.npz`, `@a.npz:name` | All of an archive's arrays, or one |
/// | `4xf32=@a.npy` | An array, converted if its values fit |
/// | `4xf32=@a.bin`, `4xf32=+a.bin` | A raw file's first bytes or its next; all must be read |
/// | `@a.png`, `64x64x4xf32=@a.png` | Height × width × channels; as floats, from 0 to 1 |
/// | `&4xf32` | [`Value::Storage`] |
/// | `(null)`, `(ignored)` | [`Value::Null`] |
///
/// ```
/// use halmark_tensor::{Scalar, ScalarType, Tensor, Value, ValueHint, ValueParser};
///
/// let hints = [ValueHint::AnyTensor, ValueHint::Scalar(ScalarType::I32)];
/// let values = ValueParser::default().parse(&["2xf32=1.5", "i32=7"], &hints)?;
/// let splat = Tensor::from_slice(vec![2], &[1.5f32, 1.5])?;
/// assert_eq!(values, [Value::Tensor(splat), Value::Scalar(Scalar::I32(7))]);
/// # Ok::<(), halmark_tensor::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct ValueParser {
    seed: u64,
}

impl ValueParser {
    /// Sets the seed of `random`, which is 0 by default. A seed and a position in the list give
    /// the same elements in every release and on every platform.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed }
    }

    /// Reads a whole list of texts, since a file can give several values or be shared by several.
    ///
    /// `hints[i]` describes the `i`th value, and missing hints are [`ValueHint::Unknown`]. The
    /// caller still checks the number of values and the tensors' types.
    ///
    /// # Errors
    /// For the first text that is not valid, which the message quotes.
    pub fn parse(
        &self,
        texts: &[impl AsRef<str>],
        hints: &[ValueHint],
    ) -> Result<Vec<Value>, Error> {
        let mut list = List {
            seed: self.seed,
            hints,
            files: Files::default(),
            values: Vec::new(),
        };
        for text in texts.iter().map(AsRef::as_ref) {
            list.push(unquote(text))
                .map_err(|error| error.within(quoted(text)))?;
        }
        list.files.finish()?;
        Ok(list.values)
    }
}

impl FromStr for Tensor {
    type Err = Error;

    /// Reads a tensor that is written out, such as `2xf32=1 2`. It opens no files;
    /// [`ValueParser`] does.
    fn from_str(text: &str) -> Result<Self, Error> {
        let (declared, contents) = text.split_once('=').unwrap_or((text, ""));
        written_tensor(
            &declared.parse()?,
            contents,
            &ValueHint::Unknown,
            Generator::new(0, 0),
        )
    }
}

/// A list of values, part read.
struct List<'a> {
    seed: u64,
    hints: &'a [ValueHint],
    files: Files,
    values: Vec<Value>,
}

impl<'a> List<'a> {
    fn hint(&self) -> &'a ValueHint {
        self.hints
            .get(self.values.len())
            .unwrap_or(&ValueHint::Unknown)
    }

    fn push(&mut self, text: &str) -> Result<(), Error> {
        let hint = self.hint();
        let typed = text.split_once('=');
        // `*16=0A0B` is one opaque element, not a file.
        let is_opaque = typed.is_some_and(|(name, _)| name.parse::<ElementType>().is_ok());
        if is_file(text) && !is_opaque {
            return self.push_arrays(text);
        }
        let value = if text == "(null)" || text == "(ignored)" {
            Value::Null
        } else if let Some(storage) = text.strip_prefix('&') {
            let (declared, contents) = storage.split_once('=').unwrap_or((storage, ""));
            Value::Storage(self.tensor(&declared.parse()?, contents)?)
        } else {
            let (declared, contents) = match typed {
                Some((declared, contents)) => (declared.parse()?, contents),
                None if is_bare_values(text, hint) => return self.push_bare(text),
                None => (bare_type(text)?, ""),
            };
            if let ValueHint::Scalar(scalar_type) = *hint {
                fit::check_scalar_type(&declared, scalar_type)?;
                Value::Scalar(fit::scalar(self.tensor(&declared, contents)?, scalar_type)?)
            } else {
                Value::Tensor(self.tensor(&declared, contents)?)
            }
        };
        if let (ValueHint::Scalar(scalar_type), Value::Storage(_)) = (hint, &value) {
            return Err(failure!(
                Mismatch,
                "a primitive {scalar_type} is expected; drop the `&`"
            ));
        }
        self.values.push(value);
        Ok(())
    }

    /// Values with no type before them.
    fn push_bare(&mut self, text: &str) -> Result<(), Error> {
        let value = match self.hint() {
            ValueHint::Tensor(tensor_type) => Value::Tensor(self.tensor(tensor_type, text)?),
            ValueHint::Scalar(scalar_type) => self.bare_scalar(*scalar_type, text)?,
            ValueHint::Unknown if literal::is_number(text) => {
                self.bare_scalar(natural_type(text), text)?
            }
            ValueHint::Unknown | ValueHint::AnyTensor => {
                return Err(failure!(
                    Syntax,
                    "a tensor needs a shape and type before its values, as in 2x3xf32=1 or f32=1"
                ));
            }
        };
        self.values.push(value);
        Ok(())
    }

    fn bare_scalar(&mut self, scalar_type: ScalarType, text: &str) -> Result<Value, Error> {
        let tensor = self.tensor(
            &TensorType::new(scalar_type.element_type(), Vec::new()),
            text,
        )?;
        fit::scalar(tensor, scalar_type).map(Value::Scalar)
    }

    /// `@file`, `+file` or `*file`.
    fn push_arrays(&mut self, reference: &str) -> Result<(), Error> {
        let (mode, path) = reference.split_at(1);
        if is_png(path) {
            let image = read_png(path)?;
            self.values.push(Value::Tensor(match self.hint() {
                ValueHint::Tensor(wanted) => fit::image(&image, wanted)?,
                _ => image,
            }));
            return Ok(());
        }
        let source = self.files.open(path, mode == "@")?;
        let arrays = if mode == "*" || mode == "@" && matches!(source, Source::Npz(_)) {
            std::iter::from_fn(|| source.next_array().transpose()).collect::<Result<_, _>>()?
        } else {
            vec![source.one_array()?]
        };
        // A conversion takes one array, so the advice for several is to take the next each time.
        let advised_mode = if arrays.len() > 1 || mode == "*" {
            "+"
        } else {
            mode
        };
        for array in arrays {
            self.values.push(fit::array(
                array,
                self.hint(),
                &format!("{advised_mode}{path}"),
            )?);
        }
        Ok(())
    }

    fn tensor(&mut self, declared: &TensorType, contents: &str) -> Result<Tensor, Error> {
        let (hint, contents) = (self.hint(), unquote(contents));
        if !is_file(contents) || contents.starts_with('*') {
            let generator = Generator::new(self.seed, self.values.len());
            return written_tensor(declared, contents, hint, generator);
        }
        // With fewer dimensions, the file's own bytes are meant.
        if is_png(contents) && declared.dims().len() == 3 {
            let wanted = declared.clone().with_structure(fit::texels(declared, hint));
            return fit::image(&read_png(&contents[1..])?, &wanted);
        }
        let restart = contents.starts_with('@');
        match self.files.open(&contents[1..], restart)? {
            Source::Raw(file) => file.read(declared, fit::shape(declared, hint, 0)?),
            Source::Npz(arrays) if restart && arrays.len() > 1 => Err(failure!(
                Mismatch,
                "the archive holds {} arrays; name one, as in @data.npz:x",
                arrays.len()
            )),
            source => fit::declared_array(source.one_array()?, declared),
        }
    }
}

fn written_tensor(
    declared: &TensorType,
    contents: &str,
    hint: &ValueHint,
    generator: Generator,
) -> Result<Tensor, Error> {
    let element_type = declared.element_type();
    if let Some(range) = random_range(contents.trim()) {
        let shape = fit::shape(declared, hint, 0)?;
        return generator.structured(element_type, shape, range, fit::structure(hint));
    }
    let tokens = elements::tokens(contents);
    let shape = fit::shape(declared, hint, tokens.len())?;
    if element_type.is_integer()
        && contents.contains('.')
        && fit::structure(hint).is_some_and(|it| it.is_normalized())
    {
        let channels = shape.last().copied().unwrap_or(1);
        return elements::parse(crate::ElementType::F32, shape, &tokens)?.to_texels(
            element_type,
            channels,
            true,
        );
    }
    elements::parse(element_type, shape, &tokens)
}

/// The text after `random`, if that is how `contents` begins.
fn random_range(contents: &str) -> Option<&str> {
    let (word, range) = contents.split_at_checked("random".len())?;
    word.eq_ignore_ascii_case("random").then_some(range)
}

/// Flag files and scripts often leave a pair of quotes around a value.
fn unquote(text: &str) -> &str {
    let text = text.trim();
    let inside = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).map_or(text, str::trim)
}

/// `+5` is a number, and `+a.npy` a file.
fn is_file(text: &str) -> bool {
    text.starts_with(['@', '*']) || text.starts_with('+') && !starts_with_number(text)
}

fn starts_with_number(text: &str) -> bool {
    let first = elements::tokens(text).first().copied().unwrap_or_default();
    literal::complex_parts(first)
        .into_iter()
        .all(literal::is_number)
}

/// Whether a text with no `=` is values, not a type. `0xf32` could be either, and is a type
/// unless a primitive is expected.
fn is_bare_values(text: &str, hint: &ValueHint) -> bool {
    let is_type = !matches!(hint, ValueHint::Scalar(_)) && text.parse::<TensorType>().is_ok();
    let looks_numeric = text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
        && !text.contains(['x', 'X'])
        && !has_extension(text);
    random_range(text).is_some() && !has_extension(text)
        || looks_numeric
        || starts_with_number(text) && !is_type
}

fn has_extension(text: &str) -> bool {
    [".npy", ".npz", ".bin"]
        .iter()
        .any(|extension| text.ends_with(extension))
}

/// A type with no `=`, which stands for zeros.
fn bare_type(text: &str) -> Result<TensorType, Error> {
    if has_extension(text) {
        return Err(failure!(
            Syntax,
            "a file needs `@` before its name, as in @data.npy"
        ));
    }
    if text.is_empty() {
        return Err(failure!(
            Syntax,
            "the value is empty; write one as in 2x3xf32=1 or @data.npy"
        ));
    }
    text.parse()
}

/// The primitive type of a number when nothing else decides it.
fn natural_type(number: &str) -> ScalarType {
    match elements::parse(ElementType::SI32, Vec::new(), &[number]) {
        _ if number.contains('.') => ScalarType::F32,
        Ok(_) => ScalarType::I32,
        Err(error) if error.kind() == ErrorKind::OutOfRange => ScalarType::I64,
        Err(_) => ScalarType::F32,
    }
}
