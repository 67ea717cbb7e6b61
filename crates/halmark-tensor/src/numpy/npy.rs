//! One array in NumPy's `.npy` format.

use std::io::{Read, Write};

use super::header::{self, Header};
use super::{read_up_to, records};
use crate::error::failure;
use crate::tensor::Size;
use crate::{ElementType, Error, Tensor, TensorType};

impl Tensor {
    /// Reads one `.npy` array, of any version, order and endianness, and stops at its end.
    ///
    /// NumPy's signed integers become `si8` to `si64`. Two-byte void elements become `bf16`, as
    /// `ml_dtypes` saves it, and other void elements are opaque. A structured array becomes its
    /// bytes, which [conform](Self::conform) to any structure with the same fields.
    ///
    /// # Errors
    /// If the data is damaged or truncated, or holds strings or objects.
    pub fn read_npy(reader: &mut dyn Read) -> Result<Self, Error> {
        let Header {
            element_type,
            shape,
            big_endian,
            fortran_order,
            structure,
        } = Header::read(reader)?;
        let length = Size::of(element_type, &shape)?.bytes;
        let mut bytes = read_up_to(reader, length)?;
        if bytes.len() < length {
            return Err(failure!(
                Malformed,
                "the .npy array is truncated: {} takes {length} bytes, but only {} are there",
                TensorType::with_shape(element_type, &shape),
                bytes.len()
            ));
        }
        if big_endian {
            let part_width = element_type.part_type().bit_count() / 8;
            bytes.chunks_exact_mut(part_width).for_each(<[u8]>::reverse);
        }
        let tensor = Self::new(element_type, shape, bytes)?.with_structure(structure);
        if fortran_order && length > 0 {
            from_column_major(&tensor)
        } else {
            Ok(tensor)
        }
    }

    /// Writes the bytes that `numpy.save` would. Arrays may be written one after another.
    ///
    /// Integers of widths that NumPy lacks, such as `i4`, are widened. 8-bit floats and `bf16`
    /// are written as void elements, which `ml_dtypes` can view.
    ///
    /// # Errors
    /// If `writer` fails, or the elements are opaque and not whole bytes.
    pub fn write_npy(&self, writer: &mut dyn Write) -> Result<(), Error> {
        let element_type = self.element_type();
        // Without named fields, nothing would tell a reader where the padding was.
        if let (ElementType::BYTES, Some(structure)) = (element_type, &self.structure)
            && structure.has_records()
        {
            let (descriptor, shape, packed) = records::pack(self, structure)?;
            return packed.write_array(writer, &descriptor, &shape);
        }
        if element_type.is_odd_integer() {
            return self.convert(element_type.widened())?.write_npy(writer);
        }
        if !element_type.bit_count().is_multiple_of(8) {
            return Err(failure!(
                Unsupported,
                "NumPy has no {element_type}; write a raw file"
            ));
        }
        self.write_array(writer, &header::descriptor(element_type), self.shape())
    }

    fn write_array(
        &self,
        writer: &mut dyn Write,
        descriptor: &str,
        shape: &[usize],
    ) -> Result<(), Error> {
        (writer.write_all(&header::encode(descriptor, shape)))
            .and_then(|()| writer.write_all(self.bytes()))
            .map_err(Error::from_io)
    }
}

/// Reorders a non-empty tensor whose bytes have the first dimension varying fastest.
fn from_column_major(source: &Tensor) -> Result<Tensor, Error> {
    let width = source.element_type().bit_count() / 8;
    let sizes: Vec<usize> = source
        .shape()
        .iter()
        .copied()
        .filter(|size| *size > 1)
        .collect();
    let mut target = Tensor::zeros(source.element_type(), source.shape().to_vec())?;
    for (index, element) in target.bytes_mut().chunks_exact_mut(width).enumerate() {
        let (mut rest, mut position) = (index, 0);
        for size in sizes.iter().rev() {
            position = position * size + rest % size;
            rest /= size;
        }
        element.copy_from_slice(&source.bytes()[position * width..][..width]);
    }
    Ok(target)
}
