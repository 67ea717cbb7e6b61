//! `.npy` arrays and `.npz` archives.

use std::io::{Cursor, Write};

use halmark_tensor::{ElementType, Tensor, ValueParser, read_npz};
use zip::CompressionMethod::{Deflated, Stored};
use zip::write::SimpleFileOptions;

use crate::Target;
use crate::support::{explained, explained_in, scratch_file};

/// Deflate packs up to a thousand bytes into one.
pub(super) const TARGET: Target = Target {
    memory: 32 << 20,
    ..Target::new(harness, seeds)
};

fn harness(input: &[u8]) {
    if let Some(tensor) = explained(Tensor::read_npy(&mut &input[..])) {
        assert!(tensor.bytes().len() < input.len());
        // Records are saved without their padding, and not at all if two fields share a name.
        let (has_fields, mut bytes) = (tensor.element_type() == ElementType::BYTES, Vec::new());
        if explained(tensor.write_npy(&mut bytes)).is_some() || !has_fields {
            let again = Tensor::read_npy(&mut &bytes[..]).unwrap();
            assert!(
                has_fields || (again.shape(), again.bytes()) == (tensor.shape(), tensor.bytes())
            );
        }
    }
    explained(read_npz(Cursor::new(input)));
    let path = scratch_file("arrays", input);
    for form in ["*", "?x3xf16=@"] {
        let text = format!("{form}{}", path.display());
        explained_in(&path, ValueParser::default().parse(&[text], &[]));
    }
}

fn saved(tensor: &Tensor) -> Vec<u8> {
    let mut bytes = Vec::new();
    tensor.write_npy(&mut bytes).unwrap();
    bytes
}

fn seeds() -> Vec<Vec<u8>> {
    let texts = ["2x3xf32=1 2 3 4 5 6", "i1=1", "0x2xbf16", "2xcf64=1+2j"];
    let arrays = texts.map(|text| saved(&text.parse().unwrap()));
    let header = "{'descr': '>i2', 'fortran_order': True, 'shape': (2L, 3L), }\n";
    let length = (header.len() as u32).to_le_bytes();
    let unusual = [b"\x93NUMPY\x02\0", &length[..], header.as_bytes(), &[7; 12]].concat();
    let header = "{'descr': [('a', '<f4', (2,)), ('', '|V4'), ('b', [('c', '<u2')])], 'fortran_order': False, 'shape': (2,), }\n";
    let length = (header.len() as u32).to_le_bytes();
    let records = [b"\x93NUMPY\x02\0", &length[..], header.as_bytes(), &[7; 28]].concat();
    let archives = [(Stored, false), (Deflated, true)].map(|(method, is_large)| {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = SimpleFileOptions::default().compression_method(method);
        for (name, array) in ["a.npy", "b.npy"].iter().zip(&arrays) {
            archive
                .start_file(name, options.large_file(is_large))
                .unwrap();
            archive.write_all(array).unwrap();
        }
        archive.finish().unwrap().into_inner()
    });
    [&arrays[..], &archives, &[unusual, records, arrays.concat()]].concat()
}
