//! The files that values come from. Each stays open, so that `+` can go on where it left off.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use halmark_text::quoted;

use crate::error::failure;
use crate::numpy::{header, npz, read_up_to};
use crate::tensor::{MAX_BYTES, Size};
use crate::{Error, Tensor, TensorType, read_npz};

#[derive(Default)]
pub(super) struct Files(BTreeMap<String, Source>);

pub(super) enum Source {
    Raw(RawFile),
    Npy(Box<dyn BufRead>),
    Npz(VecDeque<Tensor>),
}

pub(super) struct RawFile {
    reader: Box<dyn BufRead>,
    bytes_read: usize,
}

impl Files {
    /// The file at `path`, from its start if `restart` or else from where it was left.
    pub(super) fn open(&mut self, path: &str, restart: bool) -> Result<&mut Source, Error> {
        let source = match self.0.remove(path) {
            Some(source) if !restart => source,
            earlier => {
                earlier.map(|source| source.finish(path)).transpose()?;
                Source::open(path)?
            }
        };
        Ok(self.0.entry(path.to_owned()).or_insert(source))
    }

    /// Checks that no raw file holds more than was read from it.
    pub(super) fn finish(self) -> Result<(), Error> {
        self.0
            .into_iter()
            .try_for_each(|(path, source)| source.finish(&path))
    }
}

impl Source {
    /// Tells a file's format from its contents, not its name.
    fn open(reference: &str) -> Result<Self, Error> {
        let (path, member) = match reference.rfind(".npz:") {
            Some(at) if !Path::new(reference).exists() => {
                let (path, member) = reference.split_at(at + ".npz".len());
                (path, member.strip_prefix(':'))
            }
            _ => (reference, None),
        };
        let unreadable =
            |error| Error::from_io(error).within(format!("cannot read {}", quoted(path)));
        let mut file = File::open(path).map_err(unreadable)?;
        let mut magic = Vec::new();
        (&mut file)
            .take(header::MAGIC.len() as u64)
            .read_to_end(&mut magic)
            .map_err(unreadable)?;
        if npz::MAGICS.iter().any(|known| magic.starts_with(known)) {
            let arrays = if file.rewind().is_ok() {
                read_npz(BufReader::new(file))?
            } else {
                // A pipe cannot seek, so it is read whole.
                (file.take(MAX_BYTES).read_to_end(&mut magic)).map_err(unreadable)?;
                read_npz(Cursor::new(magic))?
            };
            return select(arrays, member).map(Self::Npz);
        }
        // A damaged NumPy file must not pass for raw data.
        if path.ends_with(".npz") {
            return Err(failure!(
                Malformed,
                "this is not a .npz archive; write it with numpy.savez"
            ));
        }
        if path.ends_with(".npy") && magic.is_empty() {
            return Err(failure!(
                Malformed,
                "the file is empty; write it with numpy.save"
            ));
        }
        let is_npy = path.ends_with(".npy") || magic == header::MAGIC;
        let reader = Box::new(Cursor::new(magic).chain(BufReader::new(file)));
        Ok(if is_npy {
            Self::Npy(reader)
        } else {
            Self::Raw(RawFile {
                reader,
                bytes_read: 0,
            })
        })
    }

    /// The next array, or `None` at the end of the file.
    pub(super) fn next_array(&mut self) -> Result<Option<Tensor>, Error> {
        match self {
            Self::Raw(_) => Err(failure!(
                Malformed,
                "this is not a .npy or .npz file; give raw data a type, as in 2x3xf32=@data.bin"
            )),
            Self::Npy(reader) => {
                let at_end = reader.fill_buf().map_err(Error::from_io)?.is_empty();
                (!at_end).then(|| Tensor::read_npy(reader)).transpose()
            }
            Self::Npz(arrays) => Ok(arrays.pop_front()),
        }
    }

    pub(super) fn one_array(&mut self) -> Result<Tensor, Error> {
        self.next_array()?.ok_or_else(|| {
            failure!(
                Mismatch,
                "the file has no array left; `@` reads it from the start"
            )
        })
    }

    fn finish(self, path: &str) -> Result<(), Error> {
        let Self::Raw(RawFile {
            mut reader,
            bytes_read,
        }) = self
        else {
            return Ok(());
        };
        if reader.fill_buf().map_err(Error::from_io)?.is_empty() {
            return Ok(());
        }
        let length = std::fs::metadata(path).map_or(0, |metadata| metadata.len());
        let holds = if length > 0 {
            format!("{length} bytes")
        } else {
            "more".to_owned()
        };
        Err(failure!(
            Mismatch,
            "{} is too long: the shape and type take {bytes_read} bytes, but it holds {holds}; \
             correct them, or read the rest into another value with `=+`",
            quoted(path)
        ))
    }
}

impl RawFile {
    pub(super) fn read(
        &mut self,
        tensor_type: &TensorType,
        shape: Vec<usize>,
    ) -> Result<Tensor, Error> {
        let length = Size::of(tensor_type.element_type(), &shape)?.bytes;
        let bytes = read_up_to(&mut self.reader, length)?;
        if bytes.len() < length {
            return Err(failure!(
                Mismatch,
                "the file is too short: {tensor_type} takes {length} bytes, but only {} are there",
                bytes.len()
            ));
        }
        self.bytes_read += length;
        Tensor::new(tensor_type.element_type(), shape, bytes)
    }
}

/// All of an archive's arrays, or the one called `member`.
fn select(arrays: Vec<(String, Tensor)>, member: Option<&str>) -> Result<VecDeque<Tensor>, Error> {
    let names: Vec<String> = arrays.iter().map(|(name, _)| quoted(name)).collect();
    let selected: VecDeque<Tensor> = (arrays.into_iter())
        .filter(|(name, _)| member.is_none_or(|member| member == name))
        .map(|(_, tensor)| tensor)
        .collect();
    match member {
        _ if names.is_empty() => Err(failure!(Mismatch, "the archive holds no arrays")),
        Some(member) if selected.is_empty() => Err(failure!(
            Mismatch,
            "the archive has no array {}; it has {}",
            quoted(member),
            names.join(", ")
        )),
        _ => Ok(selected),
    }
}
